#include "features/sysinfo/thread_counts.h"

#include "common/probe/library_probe.h"
#include "hook/threaded_calls.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "writer/definitions.h"

#include <errno.h>

/* The times are written whenever their total has grown by 1/GROWTH_BETWEEN_WRITES. So a killed
 * process has recorded most of its time, and a long run writes only a few dozen times. */
#define GROWTH_BETWEEN_WRITES 2
#define LEAST_GROWTH_US 100
#define LONGEST_NUMBER 20

struct count_time {
	struct count_time *older;
	int threads;
	uint64_t ticks;
	uint64_t ticks_before_excerpt;
};

struct thread_counts {
	struct thread_counts *older;
	const struct module *module;
	struct count_time *newest;
	uint64_t total_ticks;
	uint64_t write_due; /* a value of total_ticks */
};

static struct thread_counts *all_counts;
static struct count_time *unused_times;

/* Writes the number just before `end`, and gives its start. printf would need too much of a small
 * stack. */
static char *put_number_before(char *end, uint64_t number)
{
	do
		*--end = (char)('0' + number % 10);
	while (number /= 10);
	return end;
}

static void write_list(const struct thread_counts *counts, bool is_for_excerpt)
{
	static char list[FACT_MAX_LENGTH];

	uint64_t ns_per_tick = clock_measure_ns_per_tick();
	char *end = list + sizeof list;
	char *start = end;
	for (const struct count_time *time = counts->newest;
	     time && start - list > 2 * LONGEST_NUMBER + 2; time = time->older) {
		unsigned __int128 ticks = __atomic_load_n(&time->ticks, __ATOMIC_RELAXED);
		ticks -= is_for_excerpt ? time->ticks_before_excerpt : 0;
		if (is_for_excerpt && ticks == 0)
			continue;
		*--start = '\0';
		start = put_number_before(start, (uint64_t)(ticks * ns_per_tick >> 32));
		*--start = '=';
		start = put_number_before(start, (uint64_t)time->threads);
	}
	define_whole_late_fact(&(struct fact){LIBRARY_THREAD_TIMES, counts->module->soname,
					      FACT_LIST, start, (size_t)(end - start)});
}

static void write_times(void *context)
{
	struct thread_counts *counts = context;
	write_list(counts, false);
	uint64_t total = __atomic_load_n(&counts->total_ticks, __ATOMIC_RELAXED);
	__atomic_store_n(&counts->write_due,
			 total + total / GROWTH_BETWEEN_WRITES + clock_ticks_in_us(LEAST_GROWTH_US),
			 __ATOMIC_RELAXED);
}

static struct count_time *find_time(const struct library_info *library, int threads)
{
	struct thread_counts *counts = __atomic_load_n(&library->thread_counts, __ATOMIC_ACQUIRE);
	struct count_time *time =
		counts ? __atomic_load_n(&counts->newest, __ATOMIC_ACQUIRE) : NULL;
	while (time && time->threads != threads)
		time = time->older;
	return time;
}

static struct count_time *add_time(struct library_info *library, int threads)
{
	struct thread_counts *counts = library->thread_counts;
	if (!counts) {
		counts = memory_keep(sizeof *counts);
		if (!counts)
			return NULL;
		*counts = (struct thread_counts){.older = all_counts, .module = library->module};
		all_counts = counts;
		__atomic_store_n(&library->thread_counts, counts, __ATOMIC_RELEASE);
	}
	struct count_time *time = unused_times ? unused_times : memory_keep(sizeof *time);
	if (!time)
		return NULL;
	unused_times = time->older;
	*time = (struct count_time){.older = counts->newest, .threads = threads};
	__atomic_store_n(&counts->newest, time, __ATOMIC_RELEASE);
	critical_run(write_times, counts);
	return time;
}

/* 0 if the library cannot be asked. */
static int present_count(const struct library_info *library)
{
	const struct module *owner = __atomic_load_n(&library->threads_owner, __ATOMIC_ACQUIRE);
	if (!owner || !owner->end || (library->needs_openmp_thread && !latest_openmp_call_start()))
		return 0;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	int (*get_threads)(void) = (int (*)(void))(owner->base + library->threads_getter);
	int saved_errno = errno;
	int threads = get_threads();
	errno = saved_errno;
	return threads;
}

void thread_counts_add(struct library_info *library, uint64_t ticks)
{
	int threads = present_count(library);
	if (threads <= 0)
		return;
	struct count_time *time = find_time(library, threads);
	if (!time) {
		critical_enter();
		time = find_time(library, threads);
		time = time ? time : add_time(library, threads);
		critical_leave();
	}
	if (!time)
		return;
	struct thread_counts *counts = library->thread_counts;
	__atomic_fetch_add(&time->ticks, ticks, __ATOMIC_RELAXED);
	if (__atomic_add_fetch(&counts->total_ticks, ticks, __ATOMIC_RELAXED) <
	    __atomic_load_n(&counts->write_due, __ATOMIC_RELAXED))
		return;
	critical_run(write_times, counts);
}

void thread_counts_finish(void)
{
	for (struct thread_counts *counts = all_counts; counts; counts = counts->older)
		write_times(counts);
}

void thread_counts_start_excerpt(void)
{
	for (struct thread_counts *counts = all_counts; counts; counts = counts->older)
		for (struct count_time *time = counts->newest; time; time = time->older)
			time->ticks_before_excerpt =
				__atomic_load_n(&time->ticks, __ATOMIC_RELAXED);
}

void thread_counts_write_excerpt(void)
{
	for (struct thread_counts *counts = all_counts; counts; counts = counts->older)
		write_list(counts, true);
}

/* A new trace gets the earlier facts, so an empty list must supersede the earlier times. */
void thread_counts_reset(void)
{
	for (struct thread_counts *counts = all_counts; counts; counts = counts->older) {
		for (struct count_time *time; (time = counts->newest);) {
			counts->newest = time->older;
			time->older = unused_times;
			unused_times = time;
		}
		counts->total_ticks = 0;
		write_times(counts);
	}
}
