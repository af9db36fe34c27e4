#include "input/trace/device.h"

#include "common/base/allocate.h"
#include "input/trace/chunks.h"
#include "input/trace/definitions.h"

#include <stdlib.h>

struct device_time {
	uint64_t correlation;
	uint64_t ns;
};

static bool add_to_last(struct device_time *times, size_t count, struct device_time time)
{
	if (count == 0 || times[count - 1].correlation != time.correlation)
		return false;
	times[count - 1].ns += time.ns;
	return true;
}

/* Gives the id of the kernel's name, or 0. */
static uint64_t read_members(const struct trace *trace, struct byte_reader *in,
			     struct device_span *span)
{
	span->correlation = (uint32_t)varint_get(in);
	span->duration_ns = varint_get(in);
	span->start_ns =
		(int64_t)(trace->process.start_ns + (uint64_t)signed_from_word(varint_get(in)));
	span->device = (uint32_t)varint_get(in);
	span->stream = (uint32_t)varint_get(in);
	if (in->next >= in->end)
		return 0;
	uint64_t kernel = varint_get(in);
	span->entry = (uint32_t)varint_get(in);
	span->pageable = in->next < in->end ? (uint8_t)varint_get(in) : 0;
	return kernel;
}

static bool read_work(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	if (kind > TRACE_DEVICE_FILL)
		return true;
	struct device_span span = {0};
	read_members(trace, in, &span);
	struct device_time time = {span.correlation, span.duration_ns};
	trace->process.has_device_time |= !in->overrun;
	if (!in->overrun && !span.entry &&
	    !add_to_last(trace->device_times, trace->device_time_count, time))
		APPEND(trace->device_times, trace->device_time_count, time);
	return !in->overrun;
}

static int by_correlation(const void *left, const void *right)
{
	const struct device_time *a = left;
	const struct device_time *b = right;
	return (a->correlation > b->correlation) - (a->correlation < b->correlation);
}

void trace_read_device_work(struct trace *trace)
{
	trace_read_records(trace, &trace->device_work, read_work);
	struct device_time *times = trace->device_times;
	if (!times)
		return;
	qsort(times, trace->device_time_count, sizeof *times, by_correlation);
	size_t kept = 0;
	for (size_t i = 0; i < trace->device_time_count; i++)
		if (!add_to_last(times, kept, times[i]))
			times[kept++] = times[i];
	trace->device_time_count = kept;
}

uint64_t trace_device_ns(const struct trace *trace, uint64_t correlation)
{
	const struct device_time *time = NULL;
	if (trace->device_times)
		time = bsearch(&(struct device_time){correlation, 0}, trace->device_times,
			       trace->device_time_count, sizeof *time, by_correlation);
	return time ? time->ns : 0;
}

struct span_visitor {
	void (*visit)(void *context, const struct device_span *span);
	void *context;
};

static bool read_span(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	if (kind > TRACE_DEVICE_FILL)
		return true;
	struct device_span span = {.kind = kind};
	uint64_t kernel = read_members(trace, in, &span);
	span.kernel = kernel ? trace_defined(trace, TRACE_DEFINE_TEXT, kernel) : NULL;
	const struct span_visitor *visitor = trace->reading;
	if (!in->overrun)
		visitor->visit(visitor->context, &span);
	return !in->overrun;
}

void trace_visit_device_spans(struct trace *trace,
			      void (*visit)(void *context, const struct device_span *span),
			      void *context)
{
	trace->reading = &(struct span_visitor){visit, context};
	trace_read_records(trace, &trace->device_work, read_span);
	trace->reading = NULL;
}
