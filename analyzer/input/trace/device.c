#include "input/trace/device.h"

#include "common/base/allocate.h"
#include "input/trace/chunks.h"
#include "input/trace/definitions.h"

#include <stdlib.h>
#include <sys/param.h>

#define DIGIT_BITS 30
#define DIGIT_MASK ((UINT32_C(1) << DIGIT_BITS) - 1)
#define MOST_DIGITS 3

/* There is one for each launch, so it is kept small: one digit of the time in ns, in base 2^30.
 * Work that took over a second has more than one. */
struct device_time {
	uint32_t correlation;
	uint32_t digit : DIGIT_BITS;
	uint32_t place : 2;
};

/* qsort takes a copy of what it sorts, so it gets at most this many entries at once. */
#define MOST_SORTED 65536

static uint64_t ns_of(const struct device_time *time)
{
	return (uint64_t)time->digit << DIGIT_BITS * time->place;
}

/* Writes the digits that are not 0, and gives their count. */
static size_t put_digits(struct device_time *out, uint32_t correlation, uint64_t ns)
{
	size_t count = 0;
	for (uint32_t place = 0; ns > 0; place++, ns >>= DIGIT_BITS)
		if (ns & DIGIT_MASK)
			out[count++] = (struct device_time){correlation, ns & DIGIT_MASK, place};
	return count;
}

static void add_time(struct trace *trace, uint32_t correlation, uint64_t ns)
{
	struct device_time *last =
		trace->device_times ? &trace->device_times[trace->device_time_count - 1] : NULL;
	if (last && last->correlation == correlation && last->place == 0 &&
	    ns <= DIGIT_MASK - last->digit) {
		last->digit += ns;
		return;
	}
	struct device_time digits[MOST_DIGITS];
	for (size_t i = 0, count = put_digits(digits, correlation, ns); i < count; i++)
		APPEND(trace->device_times, trace->device_time_count, digits[i]);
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
	if (in->overrun)
		return false;
	trace->process.has_device_time = true;
	trace->devices_used |= UINT64_C(1) << MIN(span.device, 63);
	if (!span.entry)
		add_time(trace, span.correlation, span.duration_ns);
	return true;
}

static int by_correlation(const void *left, const void *right)
{
	const struct device_time *a = left;
	const struct device_time *b = right;
	return (a->correlation > b->correlation) - (a->correlation < b->correlation);
}

/* A long array is first split in place, by one bit after another. */
static void sort_times(struct device_time *times, size_t count, uint32_t bit)
{
	if (bit == 0)
		return;
	if (count <= MOST_SORTED) {
		qsort(times, count, sizeof *times, by_correlation);
		return;
	}
	size_t low = 0;
	for (size_t i = 0; i < count; i++) {
		if (times[i].correlation & bit)
			continue;
		struct device_time time = times[i];
		times[i] = times[low];
		times[low++] = time;
	}
	sort_times(times, low, bit >> 1);
	sort_times(times + low, count - low, bit >> 1);
}

void trace_read_device_work(struct trace *trace)
{
	trace_read_records(trace, &trace->device_work, read_work);
	if (!trace->device_times)
		return;
	sort_times(trace->device_times, trace->device_time_count, UINT32_C(1) << 31);

	/* A sum has no more digits than its terms together, so it fits in their place. */
	struct device_time *times = trace->device_times;
	size_t kept = 0;
	for (size_t i = 0, end; i < trace->device_time_count; i = end) {
		uint32_t correlation = times[i].correlation;
		uint64_t ns = 0;
		for (end = i;
		     end < trace->device_time_count && times[end].correlation == correlation; end++)
			ns += ns_of(&times[end]);
		kept += put_digits(times + kept, correlation, ns);
	}
	trace->device_time_count = kept;
}

uint64_t trace_device_ns(const struct trace *trace, uint64_t correlation)
{
	const struct device_time *times = trace->device_times;
	size_t at = 0;
	for (size_t end = trace->device_time_count; at < end;) {
		size_t middle = at + (end - at) / 2;
		if (times[middle].correlation < correlation)
			at = middle + 1;
		else
			end = middle;
	}
	uint64_t ns = 0;
	for (; at < trace->device_time_count && times[at].correlation == correlation; at++)
		ns += ns_of(&times[at]);
	return ns;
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

void trace_visit_device_spans(struct trace *trace, const struct chunk_list *chunks,
			      void (*visit)(void *context, const struct device_span *span),
			      void *context)
{
	trace->reading = &(struct span_visitor){visit, context};
	trace_read_records(trace, chunks, read_span);
	trace->reading = NULL;
}
