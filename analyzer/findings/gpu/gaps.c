#include "findings/gpu/gaps.h"

#include "common/base/allocate.h"
#include "input/trace/decoder.h"
#include "model/device_use.h"

#include <stdlib.h>
#include <sys/param.h>

/* A program sets up its data with a few kernels, and may then take long to begin its loop. So
 * start-up lasts until this share of the kernels' time has passed. */
#define START_UP_SHARE 0.01

/* The two clocks drift apart by less than one part in this many. */
#define DRIFT_DIVISOR 5000
#define FIRST_GAPS 16 /* enough to learn the difference between them */

static int compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int gap_by_correlation(const void *left, const void *right)
{
	const struct gap *a = left;
	const struct gap *b = right;
	return compare(a->correlation, b->correlation);
}

static int gap_by_time(const void *left, const void *right)
{
	const struct gap *a = left;
	const struct gap *b = right;
	return compare(a->end_ns, b->end_ns);
}

static int gap_by_thread(const void *left, const void *right)
{
	const struct gap *a = left;
	const struct gap *b = right;
	return a->thread != b->thread ? compare(a->thread, b->thread) : gap_by_time(a, b);
}

static int copy_by_correlation(const void *left, const void *right)
{
	const struct pageable_copy *a = left;
	const struct pageable_copy *b = right;
	return compare(a->correlation, b->correlation);
}

/* With one launching thread, every order that is asked for here already holds. */
static void sort_gaps(struct gaps *gaps, int (*order)(const void *, const void *))
{
	for (size_t i = 1; i < gaps->count; i++) {
		if (order(&gaps->items[i - 1], &gaps->items[i]) > 0) {
			qsort(gaps->items, gaps->count, sizeof *gaps->items, order);
			return;
		}
	}
}

static double kernel_ns(const struct device_interval *work)
{
	return work->kind == TRACE_DEVICE_KERNEL ? (double)(work->end_ns - work->start_ns) : 0;
}

/* Gives the index of the kernel with which start-up ends. */
static size_t end_of_start_up(const struct device_interval *work, size_t count)
{
	double ns = 0;
	for (size_t i = 0; i < count; i++)
		ns += kernel_ns(&work[i]);
	ns *= START_UP_SHARE;
	size_t end = 0;
	for (; end + 1 < count && kernel_ns(&work[end]) < ns; end++)
		ns -= kernel_ns(&work[end]);
	return end;
}

/* Gives their total length. Of a graph's gaps only the first is kept, since the graph had been
 * launched by the time of the others. */
static uint64_t list_gaps(struct gaps *gaps, const struct device_interval *work, size_t count)
{
	size_t first = end_of_start_up(work, count);
	int64_t until_ns = work[first].start_ns;
	uint64_t total_ns = 0;
	for (size_t i = 0; i < count; i++) {
		const struct device_interval *each = &work[i];
		if (each->pageable) {
			struct pageable_copy copy = {each->correlation, each->pageable,
						     (uint64_t)(each->end_ns - each->start_ns)};
			APPEND(gaps->copies, gaps->copy_count, copy);
			continue;
		}
		if (each->start_ns > until_ns && each->correlation != work[i - 1].correlation) {
			struct gap gap = {until_ns, each->start_ns,
					  .correlation = each->correlation};
			APPEND(gaps->items, gaps->count, gap);
			total_ns += (uint64_t)(gap.end_ns - gap.start_ns);
		}
		until_ns = MAX(until_ns, each->end_ns);
	}
	gaps->start_ns = work[first].start_ns;
	gaps->span_ns = (uint64_t)(until_ns - gaps->start_ns);
	return total_ns;
}

struct join {
	struct gaps *gaps;
	uint32_t thread;
	struct hash_table kernels; /* that have been launched, by name */
	int64_t first_untimed_ns;
};

static struct gap *first_gap_from(const struct gaps *gaps, uint32_t correlation)
{
	size_t low = 0;
	for (size_t high = gaps->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (gaps->items[middle].correlation < correlation)
			low = middle + 1;
		else
			high = middle;
	}
	return gaps->items + low;
}

static void note_launches(void *context, struct call *call)
{
	struct join *join = context;
	if (call->launch_count == 0 || call->start_ns > INT64_MAX / 4)
		return;
	if (call->untimed_launches > 0)
		join->first_untimed_ns = MIN(join->first_untimed_ns, (int64_t)call->start_ns);
	const char *kernel = call_kernel(call);
	size_t known = join->kernels.count;
	if (kernel)
		hash_table_add_first(&join->kernels, hash_word(0, (uintptr_t)kernel), kernel);
	const struct gap *end = join->gaps->items + join->gaps->count;
	for (uint32_t i = 0; i < call->launch_count; i++) {
		for (struct gap *gap = first_gap_from(join->gaps, call->launches[i]);
		     gap < end && gap->correlation == call->launches[i] && !gap->thread; gap++) {
			gap->launch_ns = (int64_t)call->start_ns;
			gap->launch_length_ns = (uint32_t)MIN(call->elapsed_ns, UINT32_MAX);
			gap->thread = join->thread;
			gap->ends_in_first_launch = join->kernels.count > known;
		}
	}
}

/* The shortest recent delay from a launch to its work is taken for the difference between the
 * clocks. What is left of a gap once its launch has returned is not the host's doing: the work was
 * waiting in a queue, for an event, or for another process's turn to end. */
static void move_to_hosts_clock(struct gaps *gaps, int64_t first_untimed_ns)
{
	int64_t offset_ns = INT64_MAX / 2;
	int64_t previous_ns = gaps->start_ns;
	int64_t first_offset_ns = 0;
	size_t kept = 0;
	for (size_t i = 0; i < gaps->count; i++) {
		struct gap gap = gaps->items[i];
		if (!gap.thread || gap.launch_ns > first_untimed_ns)
			continue;
		offset_ns = MIN(offset_ns + (gap.end_ns - previous_ns) / DRIFT_DIVISOR,
				gap.end_ns - gap.launch_ns);
		previous_ns = gap.end_ns;
		first_offset_ns = kept < FIRST_GAPS ? offset_ns : first_offset_ns;
		gap.start_ns -= offset_ns;
		gap.end_ns = MIN(gap.end_ns - offset_ns, gap.launch_ns + gap.launch_length_ns);
		if (gap.start_ns < gap.end_ns)
			gaps->items[kept++] = gap;
	}
	gaps->count = kept;
	gaps->start_ns -= first_offset_ns;
}

bool gaps_find(struct gaps *gaps, struct trace *trace, double least_share)
{
	*gaps = (struct gaps){0};
	size_t count;
	struct device_interval *work = device_intervals_of(trace, &count);
	uint64_t total_ns = work ? list_gaps(gaps, work, count) : 0;
	free(work);
	if (gaps->count == 0 || (double)total_ns < least_share * (double)gaps->span_ns)
		return false;
	if (gaps->copies)
		qsort(gaps->copies, gaps->copy_count, sizeof *gaps->copies, copy_by_correlation);
	sort_gaps(gaps, gap_by_correlation);
	struct join join = {gaps, .first_untimed_ns = INT64_MAX};
	for (join.thread = 1; join.thread <= trace->thread_count; join.thread++)
		decode_stream(trace, &trace->threads[join.thread - 1], SUM_CALLS_OF_A_SITE,
			      note_launches, &join);
	hash_table_free(&join.kernels, NULL);
	sort_gaps(gaps, gap_by_time);
	move_to_hosts_clock(gaps, join.first_untimed_ns);
	sort_gaps(gaps, gap_by_thread);
	return true;
}

const struct pageable_copy *gaps_pageable_copy(const struct gaps *gaps, uint32_t correlation)
{
	return gaps->copies ? bsearch(&(struct pageable_copy){correlation, 0, 0}, gaps->copies,
				      gaps->copy_count, sizeof *gaps->copies, copy_by_correlation)
			    : NULL;
}

void gaps_release(struct gaps *gaps)
{
	free(gaps->items);
	free(gaps->copies);
}
