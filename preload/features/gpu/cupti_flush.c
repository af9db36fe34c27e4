#include "features/gpu/cupti_flush.h"

#include "common/catalog/cuda_abi.h"
#include "features/gpu/capture_state.h"
#include "features/gpu/device_work.h"
#include "features/gpu/signal_context.h"
#include "runtime/clock.h"
#include "runtime/critical.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Flushes may take 1% of the time. Unused allowance is carried over for up to a second. */
#define FLUSH_SHARE 100
#define MOST_SAVED_NS 1000000000
#define MOST_WAIT_MS 20

static int (*flush)(uint32_t flags);
static pid_t measured_pid; /* or 0 */
static int launching_threads;
static __thread bool is_launching __attribute__((tls_model("initial-exec")));

/* A child of fork has a copy of CUPTI's state, but not its threads. */
static bool is_measuring(void)
{
	pid_t pid = __atomic_load_n(&measured_pid, __ATOMIC_ACQUIRE);
	return pid && pid == getpid();
}

void cupti_note_launch(bool has_entered)
{
	__atomic_fetch_add(&launching_threads, has_entered - is_launching, __ATOMIC_RELAXED);
	is_launching = has_entered;
}

/* Waits briefly for other threads to leave their launches. A launch may hold CUPTI's locks, and
 * never returns if the device hangs. */
static bool other_threads_come_to_rest(void)
{
	for (int waited_ms = 0; waited_ms < MOST_WAIT_MS; waited_ms++) {
		if (__atomic_load_n(&launching_threads, __ATOMIC_RELAXED) <= is_launching)
			return true;
		poll(NULL, 0, 1);
	}
	return false;
}

/* Another thread may begin a capture at any time. */
static void flush_beside_captures(uint32_t flags)
{
	int mode = capture_mode_relax();
	flush(flags);
	capture_mode_restore(mode);
}

/* The program's own exit handlers may still use the device, after CUPTI has shut down. */
static void flush_at_exit(void)
{
	if (is_measuring() && !(is_launching && may_be_in_signal_handler()))
		flush(ABI_FLUSH_FORCED);
	cupti_flush_end();
}

void cupti_flush_begin(int (*flush_all)(uint32_t flags))
{
	flush = flush_all;
	signal_context_prepare();
	__atomic_store_n(&measured_pid, getpid(), __ATOMIC_RELEASE);
	/* Handlers run in reverse, so this precedes the runtime's and CUPTI's own shutdown. */
	atexit(flush_at_exit);
}

void cupti_flush_end(void)
{
	__atomic_store_n(&measured_pid, 0, __ATOMIC_RELEASE);
}

/* CUPTI takes locks and allocates, and a handler may have interrupted either. */
void cupti_before_leaving(void)
{
	int saved_errno = errno;
	if (is_measuring() && !may_be_in_signal_handler()) {
		struct interruptions earlier;
		interruptions_hold(&earlier);
		if (other_threads_come_to_rest())
			flush_beside_captures(ABI_FLUSH_FORCED);
		interruptions_restore(&earlier);
	}
	errno = saved_errno;
}

/* CUPTI hands back a buffer only when all the work in it has finished, which is likely just after a
 * wait. Do not flush during a graph capture, which any stray driver call would invalidate. */
struct rule_value cuda_waited(const struct rule_call *call, int64_t operand)
{
	static uint64_t due_ns;
	static bool is_flushing;

	(void)call;
	if (!__atomic_load_n(&measured_pid, __ATOMIC_RELAXED) || cuda_is_capturing())
		return UNKNOWN_VALUE;
	uint64_t start_ns = clock_monotonic_ns();
	uint64_t was_due_ns = __atomic_load_n(&due_ns, __ATOMIC_RELAXED);
	if ((start_ns < was_due_ns && !operand) || !is_measuring())
		return UNKNOWN_VALUE;
	struct interruptions earlier;
	interruptions_hold(&earlier);
	if (!__atomic_exchange_n(&is_flushing, true, __ATOMIC_ACQUIRE)) {
		flush_beside_captures(0);
		device_work_claim_soon();
		uint64_t saved_ns = MIN(start_ns - MIN(was_due_ns, start_ns), MOST_SAVED_NS);
		uint64_t cost_ns = FLUSH_SHARE * (clock_monotonic_ns() - start_ns);
		__atomic_store_n(&due_ns, start_ns - saved_ns + cost_ns, __ATOMIC_RELAXED);
		__atomic_store_n(&is_flushing, false, __ATOMIC_RELEASE);
	}
	interruptions_restore(&earlier);
	return UNKNOWN_VALUE;
}
