#include "features/cpu_time/observer.h"

#include "common/probe/hardware.h"
#include "common/probe/thread_waits.h"
#include "features/cpu_time/thread_use.h"
#include "hook/threaded_calls.h"
#include "record/workers.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/modules.h"
#include "runtime/run.h"
#include "writer/trace_file.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

/* A killed process keeps its last reading, and a thread that ends takes its wait with it. So the
 * readings go on through the run: often at first, and never for more than a small share of it. */
#define SHORTEST_INTERVAL_NS 10000000
#define USUAL_INTERVAL_NS 100000000
#define LEAST_INTERVAL_FOR_EACH_THREAD_NS 4000000 /* reading one takes about 10 us */

/* Less CPU time than this before our start is the loader's, with too little waiting to matter. */
#define LEAST_EARLIER_CPU_NS 10000000

static unsigned slot;
static struct thread_waits waits;
static uint64_t due_ns;

/* The kernel's counts go on across an exec. */
static uint64_t earlier_cpu_ns;

static uint64_t process_cpu_ns(void)
{
	struct timespec time = {0};
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void after_fork(void)
{
	earlier_cpu_ns = 0;
	due_ns = 0;
	waits.count = 0;
	waits.total_ns = 0;
	waits.is_known = false;
	thread_use_after_fork();
}

static void start_span(void)
{
	thread_waits_update(&waits, "/proc/self/task");
	waits.total_ns = 0;
	earlier_cpu_ns = process_cpu_ns();
	due_ns = 0;
	thread_use_start_span(&waits);
}

static void take_reading(void)
{
	if (!trace_file_exists() || run_is_vfork_child() || trace_file_span_has_ended())
		return;
	uint64_t start_ns = clock_monotonic_ns();
	thread_waits_update(&waits, "/proc/self/task");
	uint64_t cpu_ns = process_cpu_ns() - earlier_cpu_ns;
	trace_file_note_cpu_time(cpu_ns, waits.is_known ? &waits.total_ns : NULL);
	thread_use_update(&waits, cpu_ns);
	uint64_t interval_ns = MAX(SHORTEST_INTERVAL_NS, MIN(cpu_ns / 4, USUAL_INTERVAL_NS));
	uint64_t least_ns = LEAST_INTERVAL_FOR_EACH_THREAD_NS * (uint64_t)waits.count;
	__atomic_store_n(&due_ns, start_ns + MAX(interval_ns, least_ns), __ATOMIC_RELAXED);
}

static void take_last_reading(void)
{
	take_reading();
	if (trace_file_exists() && !run_is_vfork_child())
		thread_use_write();
}

static void object_loaded(const struct elf_object *object, struct module *module)
{
	if (is_thread_runtime(module) && is_openmp_runtime(object))
		openmp_regions_watch(object, NULL);
	else if (module->is_hooked && module->is_linear_algebra)
		library_workers_watch(object);
}

static void start(void)
{
	remember_starting_cores();
	/* A process may be killed in its first call. */
	trace_file_created = take_reading;
	earlier_cpu_ns = process_cpu_ns();
	if (earlier_cpu_ns >= LEAST_EARLIER_CPU_NS &&
	    thread_waits_update(&waits, "/proc/self/task"))
		waits.total_ns = 0;
}

static void thread_ended(struct thread *thread)
{
	(void)thread;
	thread_waits_update_own(&waits, (uint64_t)run_tid());
}

static void take_reading_on_spare_stack(void *unused)
{
	(void)unused;
	take_reading();
}

static void sample(const struct thread *self, uint64_t now)
{
	(void)self, (void)now;
	if (clock_monotonic_ns() >= __atomic_load_n(&due_ns, __ATOMIC_RELAXED))
		critical_run(take_reading_on_spare_stack, NULL);
}

static void at_exit(int status, void *unused)
{
	(void)status;
	critical_run_if_possible(take_reading_on_spare_stack, unused);
}

/* OpenBLAS ends its threads in its destructor, and exit handlers run before that. */
static void objects_scanned(struct elf_object *objects, size_t first_new, size_t count)
{
	static bool is_registered;

	(void)objects, (void)first_new, (void)count;
	is_registered = is_registered || on_exit(at_exit, NULL) == 0;
}

const struct observer cpu_time_observer = {
	.slot = &slot,
	.on = {[PROCESS_STARTING] = start,
	       [PROCESS_FORKED] = after_fork,
	       [SPAN_STARTING] = start_span,
	       [TRACE_ENDING] = take_last_reading,
	       [TRACE_CHECKPOINT] = take_last_reading},
	.object_loaded = object_loaded,
	.objects_scanned = objects_scanned,
	.sample = sample,
	.thread_ended = thread_ended,
};
