#include "findings/gpu/gaps.h"

#include "common/base/allocate.h"
#include "findings/gpu/end_order.h"
#include "model/device_order.h"

#include <stdlib.h>
#include <sys/param.h>

/* A program sets up its data with a few kernels, and may then take long to begin its loop. So
 * start-up lasts until this share of the kernels' time has passed. */
#define START_UP_SHARE 0.01

/* The two clocks drift apart by less than one part in this many. */
#define DRIFT_DIVISOR 5000
#define FIRST_GAPS 16 /* enough to learn the difference between them */

/* Threads' launches return in nearly the order of their correlation numbers, but not quite. */
#define WINDOW 4096

/* Keeps a gap's times positive, and their differences from overflowing. */
#define LATEST_NS (INT64_MAX / 4)

/* By the device's clock. */
struct device_gap {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t correlation; /* of the work that ended it */
};

/* Goes through the devices' work, from gap to gap. */
struct scan {
	struct device_reader *reader;
	uint32_t device;
	int64_t start_ns; /* the end of start-up */
	int64_t until_ns;
	uint32_t correlation; /* of the last work */
};

static int copy_by_correlation(const void *left, const void *right)
{
	const struct pageable_copy *a = left;
	const struct pageable_copy *b = right;
	return (a->correlation > b->correlation) - (a->correlation < b->correlation);
}

static bool is_among(uint32_t device, uint32_t wanted)
{
	return wanted == ALL_DEVICES || device == wanted;
}

struct kernel_time {
	uint32_t device;
	double ns;
};

static void add_kernel_time(void *context, const struct device_span *span)
{
	struct kernel_time *kernels = context;
	if (span->kind == TRACE_DEVICE_KERNEL && is_among(span->device, kernels->device))
		kernels->ns += (double)span->duration_ns;
}

static void keep_pageable_copy(void *context, const struct device_span *span)
{
	struct gaps *gaps = context;
	if (span->pageable)
		APPEND(gaps->copies, gaps->copy_count,
		       ((struct pageable_copy){span->correlation, span->pageable,
					       span->duration_ns}));
}

/* Reads up to the kernel with which start-up ends. */
static struct scan start_scan(struct trace *trace, struct kernel_time kernels)
{
	struct device_reader *reader = device_reader_open(trace);
	struct device_interval work = {0};
	double ns = START_UP_SHARE * kernels.ns;
	while (device_reader_next(reader, &work)) {
		if (!is_among(work.device, kernels.device))
			continue;
		ns -= work.kind == TRACE_DEVICE_KERNEL ? (double)(work.end_ns - work.start_ns) : 0;
		if (ns <= 0)
			break;
	}
	return (struct scan){reader, kernels.device, work.start_ns, work.end_ns, work.correlation};
}

/* Of a graph's gaps only the first is given, since the graph had been launched by the time of the
 * others. */
static bool next_gap(struct scan *scan, struct device_gap *gap)
{
	for (struct device_interval work; device_reader_next(scan->reader, &work);) {
		if (work.pageable || !is_among(work.device, scan->device))
			continue;
		bool is_gap =
			work.start_ns > scan->until_ns && work.correlation != scan->correlation;
		*gap = (struct device_gap){scan->until_ns, work.start_ns, work.correlation};
		scan->until_ns = MAX(scan->until_ns, work.end_ns);
		scan->correlation = work.correlation;
		if (is_gap)
			return true;
	}
	return false;
}

static bool are_long_enough(struct gaps *gaps, struct scan scan, double least_share)
{
	uint64_t total_ns = 0;
	for (struct device_gap gap; next_gap(&scan, &gap);)
		total_ns += (uint64_t)(gap.end_ns - gap.start_ns);
	device_reader_close(scan.reader);
	gaps->span_ns = (uint64_t)(scan.until_ns - scan.start_ns);
	return total_ns > 0 && (double)total_ns >= least_share * (double)gaps->span_ns;
}

/* Finds the launch that ended each gap. */
struct join {
	struct gaps *gaps;
	struct scan scan;
	struct device_gap *window; /* the latest that were read, by correlation modulo WINDOW */
	uint32_t read_up_to;	   /* a correlation */
	struct hash_table kernels; /* that have been launched, by name */
	bool has_untimed_launch;
	size_t placed;
	int64_t offset_ns; /* of the device's clock from the host's */
	int64_t offset_time_ns;
};

/* The gap is empty if the launch ended none. */
static struct device_gap take_gap(struct join *join, uint32_t correlation)
{
	struct device_gap gap;
	while (join->read_up_to < correlation && next_gap(&join->scan, &gap)) {
		struct device_gap *slot = &join->window[gap.correlation % WINDOW];
		if (slot->correlation < gap.correlation)
			*slot = gap;
		join->read_up_to = gap.correlation;
	}
	struct device_gap *slot = &join->window[correlation % WINDOW];
	if (slot->correlation != correlation)
		return (struct device_gap){0};
	gap = *slot;
	*slot = (struct device_gap){0};
	return gap;
}

static void pack_gap(struct thread_gaps *thread, struct gap gap)
{
	gap.start_ns = MAX(gap.start_ns, thread->end_ns);
	if (gap.start_ns >= gap.end_ns)
		return;
	uint8_t bytes[2 * VARINT_MAX_SIZE];
	uint8_t *end = varint_put(bytes, (uint64_t)(gap.start_ns - thread->end_ns));
	end = varint_put(end,
			 (uint64_t)(gap.end_ns - gap.start_ns) << 1 | gap.ends_in_first_launch);
	for (const uint8_t *byte = bytes; byte < end; byte++)
		APPEND(thread->bytes, thread->size, *byte);
	thread->end_ns = gap.end_ns;
}

/* The shortest recent delay from a launch to its work is taken for the difference between the
 * clocks. What is left of a gap once its launch has returned is not the host's doing: the work was
 * waiting in a queue, for an event, or for another process's turn to end. */
static struct gap on_hosts_clock(struct join *join, struct device_gap gap,
				 const struct call *launch)
{
	int64_t drift_ns = MAX(gap.end_ns - join->offset_time_ns, 0) / DRIFT_DIVISOR;
	join->offset_ns = MIN(join->offset_ns + drift_ns, gap.end_ns - (int64_t)launch->start_ns);
	join->offset_time_ns = gap.end_ns;
	if (join->placed++ < FIRST_GAPS)
		join->gaps->start_ns = join->scan.start_ns - join->offset_ns;
	return (struct gap){
		.start_ns = gap.start_ns - join->offset_ns,
		.end_ns = MIN(gap.end_ns - join->offset_ns,
			      (int64_t)(launch->start_ns + launch->elapsed_ns)),
	};
}

static void note_launches(void *context, size_t thread, const struct call *call)
{
	struct join *join = context;
	if (call->launch_count == 0 || call->start_ns > LATEST_NS || call->elapsed_ns > LATEST_NS)
		return;
	join->gaps->threads[thread].has_launched = true;
	join->has_untimed_launch |= call->untimed_launches > 0;
	const char *kernel = call_kernel(call);
	size_t known = join->kernels.count;
	if (kernel)
		hash_table_add_first(&join->kernels, hash_word(0, (uintptr_t)kernel), kernel);
	for (uint32_t i = 0; i < call->launch_count && !join->has_untimed_launch; i++) {
		struct device_gap found = take_gap(join, call->launches[i]);
		if (found.start_ns == found.end_ns)
			continue;
		struct gap gap = on_hosts_clock(join, found, call);
		gap.ends_in_first_launch = join->kernels.count > known;
		pack_gap(&join->gaps->threads[thread], gap);
	}
}

bool gaps_find(struct gaps *gaps, struct trace *trace, uint32_t device, double least_share)
{
	*gaps = (struct gaps){.device = device};
	struct kernel_time kernels = {.device = device};
	trace_visit_device_spans(trace, &trace->device_work, add_kernel_time, &kernels);
	if (!are_long_enough(gaps, start_scan(trace, kernels), least_share))
		return false;
	trace_visit_device_spans(trace, &trace->device_work, keep_pageable_copy, gaps);
	if (gaps->copies)
		qsort(gaps->copies, gaps->copy_count, sizeof *gaps->copies, copy_by_correlation);
	gaps->thread_count = trace->thread_count;
	gaps->threads = allocate((trace->thread_count + 1) * sizeof *gaps->threads);
	struct join join = {
		.gaps = gaps,
		.scan = start_scan(trace, kernels),
		.window = allocate(WINDOW * sizeof *join.window),
		.offset_ns = INT64_MAX / 2,
	};
	trace_read_in_order_of_ends(trace, note_launches, &join);
	device_reader_close(join.scan.reader);
	free(join.window);
	hash_table_free(&join.kernels, NULL);
	return join.placed > 0;
}

struct gap_reader gaps_of_thread(const struct gaps *gaps, size_t thread)
{
	const struct thread_gaps *own = &gaps->threads[thread];
	struct gap_reader reader = {0};
	if (own->bytes)
		reader.in = (struct byte_reader){.next = own->bytes, .end = own->bytes + own->size};
	gap_reader_advance(&reader);
	return reader;
}

void gap_reader_advance(struct gap_reader *reader)
{
	if (reader->in.next == reader->in.end) {
		reader->gap = (struct gap){INT64_MAX, INT64_MAX, false};
		return;
	}
	int64_t start_ns = reader->gap.end_ns + (int64_t)varint_get(&reader->in);
	uint64_t word = varint_get(&reader->in);
	reader->gap = (struct gap){start_ns, start_ns + (int64_t)(word >> 1), word & 1};
}

const struct pageable_copy *gaps_pageable_copy(const struct gaps *gaps, uint32_t correlation)
{
	return gaps->copies ? bsearch(&(struct pageable_copy){correlation, 0, 0}, gaps->copies,
				      gaps->copy_count, sizeof *gaps->copies, copy_by_correlation)
			    : NULL;
}

void gaps_release(struct gaps *gaps)
{
	for (size_t i = 0; i < gaps->thread_count; i++)
		free(gaps->threads[i].bytes);
	free(gaps->threads);
	free(gaps->copies);
}
