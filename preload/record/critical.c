#include "record/critical.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* Not a recursive mutex: that is owned by a tid, and the child of a fork could not release it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t owner;
static unsigned depth;

static sigset_t owner_signals;
static int owner_errno;
static int owner_cancel_state;

void critical_enter(void)
{
	if (__atomic_load_n(&owner, __ATOMIC_RELAXED) == pthread_self()) {
		depth++;
		return;
	}
	int saved_errno = errno;
	int cancel_state;
	sigset_t all;
	sigset_t signals;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&lock);
	__atomic_store_n(&owner, pthread_self(), __ATOMIC_RELAXED);
	depth = 1;
	owner_signals = signals;
	owner_errno = saved_errno;
	owner_cancel_state = cancel_state;
}

void critical_leave(void)
{
	if (--depth > 0)
		return;
	sigset_t signals = owner_signals;
	int saved_errno = owner_errno;
	int cancel_state = owner_cancel_state;
	__atomic_store_n(&owner, 0, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &signals, NULL);
	errno = saved_errno;
}
