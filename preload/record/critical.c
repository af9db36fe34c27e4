#include "record/critical.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>

/* Not a recursive mutex: that is owned by a tid, and the child of a fork could not release it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t owner;
static unsigned depth;
static struct interruptions owners;

/* ThreadSanitizer would take our lock for the program's own synchronisation, and miss real races.
 * So it is told to ignore that, and the memory which the lock guards. */
typedef void annotation(const char *file, int line);
__attribute__((weak, visibility("default"))) annotation AnnotateIgnoreSyncBegin,
	AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd;

static void annotate(annotation *synchronisation, annotation *accesses)
{
	if (synchronisation && accesses) {
		synchronisation(__FILE__, __LINE__);
		accesses(__FILE__, __LINE__);
	}
}

void interruptions_hold(struct interruptions *earlier)
{
	sigset_t all;
	sigfillset(&all);
	earlier->saved_errno = errno;
	pthread_sigmask(SIG_SETMASK, &all, &earlier->signals);
	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &earlier->cancel_type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier->cancel_state);
	/* glibc lets a cancelling signal that is already on its way strike in the next cancellation
	 * point, whatever the state, and waits for it there. So let that be one that does no harm.
	 */
	if (earlier->cancel_type == PTHREAD_CANCEL_ASYNCHRONOUS)
		poll(NULL, 0, 0);
	annotate(AnnotateIgnoreSyncBegin, AnnotateIgnoreWritesBegin);
}

/* Signals are last, since a handler may jump away. */
void interruptions_restore(const struct interruptions *earlier)
{
	annotate(AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesEnd);
	pthread_setcancelstate(earlier->cancel_state, NULL);
	pthread_setcanceltype(earlier->cancel_type, NULL);
	errno = earlier->saved_errno;
	pthread_sigmask(SIG_SETMASK, &earlier->signals, NULL);
}

void critical_enter(void)
{
	if (__atomic_load_n(&owner, __ATOMIC_RELAXED) == pthread_self()) {
		depth++;
		return;
	}
	struct interruptions earlier;
	interruptions_hold(&earlier);
	pthread_mutex_lock(&lock);
	__atomic_store_n(&owner, pthread_self(), __ATOMIC_RELAXED);
	depth = 1;
	owners = earlier;
}

void critical_leave(void)
{
	if (--depth > 0)
		return;
	struct interruptions earlier = owners;
	__atomic_store_n(&owner, 0, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	interruptions_restore(&earlier);
}
