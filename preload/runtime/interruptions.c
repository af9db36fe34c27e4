#include "runtime/interruptions.h"

#include "runtime/signal_mask.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The parts of a deferred signal. A whole siginfo_t is too large for static TLS, which is taken out
 * of every thread's stack. */
static __thread struct {
	union sigval value;
	pid_t sender;
	uid_t user;
	short code;
	bool is_held;
	bool has_deferred;
} state __attribute__((tls_model("initial-exec")));

static bool admits_bus_errors;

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

void interruptions_admit_bus_errors(void)
{
	__atomic_store_n(&admits_bus_errors, true, __ATOMIC_RELAXED);
}

/* `is_held` is set just before signals are blocked. A handler can run in between, and may even jump
 * away and leave it set. So also check that the interrupted mask is the one that a hold sets. */
bool interruptions_defer(const siginfo_t *info, const sigset_t *mask)
{
	if (!state.is_held || !sigismember(mask, SIGSEGV) || !sigismember(mask, SIGWINCH))
		return false;
	state.code = (short)info->si_code;
	state.sender = info->si_pid;
	state.user = info->si_uid;
	state.value = info->si_value;
	state.has_deferred = true;
	return true;
}

/* The kernel accepts a caller's own siginfo only if the target is the calling thread's id.
 * rt_sigqueueinfo takes that id to mean the whole process. */
void signal_send_again(const siginfo_t *info, bool to_this_thread)
{
	long thread = syscall(SYS_gettid);
	if (to_this_thread)
		syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, info->si_signo, info);
	else
		syscall(SYS_rt_sigqueueinfo, thread, info->si_signo, info);
}

static __attribute__((noinline, cold)) void send_deferred(void)
{
	siginfo_t info = {.si_signo = SIGBUS, .si_code = state.code};
	info.si_pid = state.sender;
	info.si_uid = state.user;
	info.si_value = state.value;
	state.has_deferred = false;
	signal_send_again(&info, info.si_code == SI_TKILL);
}

void interruptions_hold(struct interruptions *earlier)
{
	sigset_t all;
	sigfillset(&all);
	if (__atomic_load_n(&admits_bus_errors, __ATOMIC_RELAXED))
		sigdelset(&all, SIGBUS);
	earlier->saved_errno = errno;
	earlier->was_held = state.is_held;
	state.is_held = true;
	signal_mask_change(SIG_SETMASK, &all, &earlier->signals);
	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &earlier->cancel_type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier->cancel_state);
	/* If an asynchronous cancellation is already on its way, glibc acts on it at the next
	 * cancellation point, even with cancellation disabled. Provide a harmless one now, before
	 * we hold any lock. */
	if (earlier->cancel_type == PTHREAD_CANCEL_ASYNCHRONOUS)
		poll(NULL, 0, 0);
	annotate(AnnotateIgnoreSyncBegin, AnnotateIgnoreWritesBegin);
}

/* Unblock signals last. A handler may then jump away, or reuse `earlier` for its own hold. */
void interruptions_restore(const struct interruptions *earlier)
{
	bool was_held = earlier->was_held;
	annotate(AnnotateIgnoreSyncEnd, AnnotateIgnoreWritesEnd);
	pthread_setcancelstate(earlier->cancel_state, NULL);
	pthread_setcanceltype(earlier->cancel_type, NULL);
	errno = earlier->saved_errno;
	signal_mask_change(SIG_SETMASK, &earlier->signals, NULL);
	state.is_held = was_held;
	if (state.has_deferred)
		send_deferred();
}
