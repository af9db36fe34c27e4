#include "model/device_use.h"

#include "common/base/allocate.h"
#include "input/trace/device.h"
#include "model/coverage.h"
#include "model/facts.h"

#include <stdlib.h>
#include <sys/param.h>

/* A damaged record may hold any time. Within this limit no sum or difference overflows. */
#define LATEST_NS (INT64_C(1) << 59)

struct intervals {
	struct device_interval *items;
	size_t count;
	bool needs_sorting;
};

static void keep_span(void *context, const struct device_span *span)
{
	struct intervals *all = context;
	if (span->start_ns < -LATEST_NS || span->start_ns > LATEST_NS ||
	    span->duration_ns > (uint64_t)LATEST_NS)
		return;
	all->needs_sorting |=
		all->count > 0 && span->start_ns < all->items[all->count - 1].start_ns;
	struct device_interval interval = {
		.start_ns = span->start_ns,
		.end_ns = span->start_ns + (int64_t)span->duration_ns,
		.correlation = span->correlation,
		.device = (uint16_t)span->device,
		.kind = (uint8_t)span->kind,
		.pageable = span->pageable,
	};
	APPEND(all->items, all->count, interval);
}

static int earlier_first(const void *left, const void *right)
{
	const struct device_interval *a = left;
	const struct device_interval *b = right;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

struct device_interval *device_intervals_of(struct trace *trace, size_t *count)
{
	struct intervals all = {0};
	trace_visit_device_spans(trace, keep_span, &all);
	if (all.needs_sorting)
		qsort(all.items, all.count, sizeof *all.items, earlier_first);
	*count = all.count;
	return all.items;
}

/* The union of intervals that arrive in the order of their starts. */
struct covered_time {
	int64_t until_ns;
	uint64_t ns;
};

static void cover(struct covered_time *covered, const struct device_interval *work)
{
	if (work->end_ns <= covered->until_ns)
		return;
	covered->ns += (uint64_t)(work->end_ns - MAX(work->start_ns, covered->until_ns));
	covered->until_ns = work->end_ns;
}

struct device_totals {
	uint32_t device;
	int64_t first_ns;
	int64_t longest_gap_ns;
	struct covered_time any;
	struct covered_time kernels;
};

static void add_work(struct hash_table *devices, const struct device_interval *work)
{
	size_t known = devices->count;
	struct device_totals *totals =
		hash_table_obtain(devices, hash_word(0, work->device), sizeof *totals);
	if (devices->count > known) {
		totals->device = work->device;
		totals->first_ns = totals->any.until_ns = totals->kernels.until_ns = work->start_ns;
	}
	totals->longest_gap_ns = MAX(totals->longest_gap_ns, work->start_ns - totals->any.until_ns);
	cover(&totals->any, work);
	if (work->kind != TRACE_DEVICE_COPY)
		cover(&totals->kernels, work);
}

bool may_hide_device_work(const struct process *process)
{
	return process->incomplete || process->missed_calls > 0 || process_was_paused(process) ||
	       fact_of(process, "cuda", "device_time_gap");
}

static struct device_use use_of(const struct device_totals *totals, const struct process *process)
{
	uint64_t span_ns = (uint64_t)(totals->any.until_ns - totals->first_ns);
	uint64_t lifetime_ns = process_lifetime_ns(process);
	return (struct device_use){
		.busy_ns = totals->kernels.ns,
		.copy_ns = totals->any.ns - totals->kernels.ns,
		.gap_ns = span_ns - totals->any.ns,
		.outside_ns = lifetime_ns - MIN(span_ns, lifetime_ns),
		.longest_gap_ns = (uint64_t)totals->longest_gap_ns,
		.process = process,
		.device = totals->device,
		.is_complete = process->untimed_launches == 0 && !may_hide_device_work(process),
	};
}

static int by_device(const void *left, const void *right)
{
	const struct device_use *a = left;
	const struct device_use *b = right;
	return (a->device > b->device) - (a->device < b->device);
}

void device_uses_add(struct device_use **uses, size_t *count, struct trace *trace)
{
	if (trace->process.is_summarised || !trace->process.has_device_time)
		return;
	size_t work_count;
	struct device_interval *work = device_intervals_of(trace, &work_count);
	struct hash_table devices = {0};
	for (size_t i = 0; i < work_count; i++)
		add_work(&devices, &work[i]);
	free(work);
	for (size_t i = 0; i < devices.capacity; i++)
		if (devices.entries[i].item)
			APPEND(*uses, *count, use_of(devices.entries[i].item, &trace->process));
	if (devices.count > 1)
		qsort(*uses + *count - devices.count, devices.count, sizeof **uses, by_device);
	hash_table_free(&devices, free);
}
