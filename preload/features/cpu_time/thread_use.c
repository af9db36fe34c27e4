#include "features/cpu_time/thread_use.h"

#include "common/format/thread_use.h"
#include "common/probe/cgroup.h"
#include "hook/pool_threads.h"
#include "hook/threaded_calls.h"
#include "writer/definitions.h"

/* The facts are written whenever the CPU time has grown by this fraction. So a killed process has
 * recorded most of its run, and a long run writes only a few dozen times. */
#define GROWTH_BETWEEN_WRITES 4
#define LEAST_NS_BETWEEN_WRITES 50000000

static struct figures {
	uint64_t workers;
	uint64_t awake_ns;
	uint64_t threaded_calls;
	uint64_t throttled_percent;
} latest, written;

static uint64_t written_at_cpu_ns;
static struct throttling first_throttling;
static bool knows_first_throttling;

static void write_if_changed(const char *key, uint64_t value, uint64_t earlier)
{
	if (value != earlier)
		note_fact(THREAD_USE_SECTION, key, FACT_NUMBER, "%llu", (unsigned long long)value);
}

static void write_changes(void)
{
	write_if_changed(THREAD_USE_WORKERS, latest.workers, written.workers);
	write_if_changed(THREAD_USE_AWAKE, latest.awake_ns, written.awake_ns);
	write_if_changed(THREAD_USE_CALLS, latest.threaded_calls, written.threaded_calls);
	write_if_changed(THREAD_USE_THROTTLED, latest.throttled_percent, written.throttled_percent);
	written = latest;
}

void thread_use_write(void)
{
	struct throttling now;
	if (knows_first_throttling && cgroup_throttling(&now) &&
	    now.periods > first_throttling.periods && now.throttled >= first_throttling.throttled)
		latest.throttled_percent = 100 * (now.throttled - first_throttling.throttled) /
					   (now.periods - first_throttling.periods);
	write_changes();
}

void thread_use_update(struct thread_waits *waits, uint64_t cpu_ns)
{
	struct pool_use use = pool_threads_use(waits);
	latest.workers = use.threads;
	latest.awake_ns = use.awake_ns;
	latest.threaded_calls = threaded_calls_count();
	knows_first_throttling = knows_first_throttling || cgroup_throttling(&first_throttling);
	if (cpu_ns <
	    written_at_cpu_ns + written_at_cpu_ns / GROWTH_BETWEEN_WRITES + LEAST_NS_BETWEEN_WRITES)
		return;
	written_at_cpu_ns = cpu_ns;
	thread_use_write();
}

static void start_again(void)
{
	threaded_calls_after_fork();
	latest = written = (struct figures){0};
	written_at_cpu_ns = 0;
	knows_first_throttling = false;
	forget_late_facts(THREAD_USE_SECTION, NULL);
}

void thread_use_after_fork(void)
{
	pool_threads_after_fork();
	start_again();
}

void thread_use_start_span(struct thread_waits *waits)
{
	pool_threads_start_span(waits);
	start_again();
}
