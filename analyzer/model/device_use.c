#include "model/device_use.h"

#include "common/base/allocate.h"
#include "model/coverage.h"
#include "model/device_order.h"
#include "model/facts.h"

#include <stdlib.h>
#include <sys/param.h>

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
	struct hash_table devices = {0};
	struct device_reader *reader = device_reader_open(trace);
	for (struct device_interval work; device_reader_next(reader, &work);)
		add_work(&devices, &work);
	device_reader_close(reader);
	for (size_t i = 0; i < devices.capacity; i++)
		if (devices.entries[i].item)
			APPEND(*uses, *count, use_of(devices.entries[i].item, &trace->process));
	if (devices.count > 1)
		qsort(*uses + *count - devices.count, devices.count, sizeof **uses, by_device);
	hash_table_free(&devices, free);
}
