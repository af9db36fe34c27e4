#include "export/chrome_streams.h"

#include "common/base/allocate.h"
#include "export/path_label.h"
#include "input/trace/device.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the search for a free lane short. A GPU runs at most this many kernels at once. */
#define MOST_LANES 128

struct stream_work {
	struct device_span span;
	const char *launcher; /* NULL until a launch claims it */
	const char *kernel;
	uint64_t launch_ns;
	uint64_t start_ns;   /* with the delay added */
	uint32_t launch_tid; /* 0 for no arrow */
	bool is_selected;
};

/* The outermost call that was captured for the nodes of one entry. */
struct replayed_call {
	const char *name; /* or NULL */
	const struct source_line *source;
	bool is_selected;
};

/* Slices on one track must not overlap, but the nodes of a GPU graph can overlap on one stream. So
 * a stream is drawn as several tracks, its lanes, where that is needed. */
struct lanes {
	struct lane {
		uint32_t tid;
		uint64_t busy_until_ns;
	} each[MOST_LANES];
	size_t count;
};

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_correlation(const void *left, const void *right)
{
	const struct stream_work *a = left;
	const struct stream_work *b = right;
	return compare(a->span.correlation, b->span.correlation);
}

static uint64_t stream_of(const struct stream_work *work)
{
	return (uint64_t)work->span.device << 32 | work->span.stream;
}

static int by_stream_then_start(const void *left, const void *right)
{
	const struct stream_work *a = left;
	const struct stream_work *b = right;
	int order = compare(stream_of(a), stream_of(b));
	return order ? order : compare(a->start_ns, b->start_ns);
}

static void delay_until(struct streams *streams, const struct device_span *span, int64_t time_ns)
{
	uint64_t delay_ns = (uint64_t)time_ns - (uint64_t)span->start_ns;
	if (span->start_ns < time_ns && delay_ns > streams->delay_ns)
		streams->delay_ns = delay_ns;
}

static void keep_span(void *context, const struct device_span *span)
{
	struct streams *streams = context;
	delay_until(streams, span, 0);
	APPEND(streams->work, streams->count,
	       ((struct stream_work){.span = *span, .kernel = span->kernel}));
}

void streams_open(struct streams *streams, struct timeline *timeline, struct trace *trace)
{
	*streams = (struct streams){.timeline = timeline};
	trace_visit_device_spans(trace, &trace->device_work, keep_span, streams);
	if (streams->work)
		qsort(streams->work, streams->count, sizeof *streams->work, by_correlation);
}

static size_t first_of_launch(const struct streams *streams, uint32_t correlation)
{
	size_t low = 0;
	for (size_t high = streams->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (streams->work[middle].span.correlation < correlation)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void streams_note_launch(struct streams *streams, const struct call *call, bool is_selected,
			 const struct track *source)
{
	for (uint32_t i = 0; i < call->launch_count; i++) {
		for (size_t at = first_of_launch(streams, call->launches[i]); at < streams->count;
		     at++) {
			struct stream_work *work = &streams->work[at];
			if (work->span.correlation != call->launches[i] || work->launcher)
				break;
			work->launcher = call->function->routine->name;
			work->kernel = work->kernel ? work->kernel : call_kernel(call);
			work->is_selected = is_selected;
			delay_until(streams, &work->span, (int64_t)call->start_ns);
			work->launch_ns = call->start_ns;
			work->launch_tid = source ? source->tid : 0;
		}
	}
}

void streams_note_replay(struct streams *streams, const struct call *call, bool is_selected)
{
	const struct call *outer = call;
	while (outer->caller && outer->caller->function->routine->is_gpu)
		outer = outer->caller;
	const char *name = outer->function->routine->name;
	struct replayed_call *replayed = hash_table_obtain(
		&streams->replays, hash_word(0, call->totals->entry), sizeof *replayed);
	*replayed = (struct replayed_call){strcmp(name, TRACE_GRAPH_KERNEL) == 0 ? NULL : name,
					   call_users_source(outer), is_selected};
}

static const struct replayed_call *replayed_call_of(const struct streams *streams,
						    const struct stream_work *work)
{
	return work->span.entry ? hash_table_find(&streams->replays, hash_word(0, work->span.entry),
						  NULL, NULL)
				: NULL;
}

static struct track track_for(struct timeline *timeline, struct lanes *lanes, uint32_t pid,
			      const struct stream_work *work)
{
	const struct device_span *span = &work->span;
	size_t index = 0;
	while (index < lanes->count && index < MOST_LANES - 1 &&
	       lanes->each[index].busy_until_ns > work->start_ns)
		index++;
	struct lane *lane = &lanes->each[index];
	if (index == lanes->count) {
		lane->tid = timeline_fresh_id(timeline);
		lanes->count++;
		timeline_name_track(timeline, (struct track){pid, lane->tid},
				    format_text("GPU %" PRIu32 " stream %" PRIu32 "%s",
						span->device, span->stream,
						index ? " (overlap)" : ""));
	}
	lane->busy_until_ns = work->start_ns + span->duration_ns;
	return (struct track){pid, lane->tid};
}

/* An arrow is a pair of flow events. A viewer attaches each end to the slice that encloses its
 * time. */
static void print_arrow(struct timeline *timeline, const struct stream_work *work,
			struct track track)
{
	struct track source = {track.pid, work->launch_tid};
	cJSON *start = new_event("s", "launch", "launch", source, work->launch_ns);
	cJSON *end = new_event("f", "launch", "launch", track, work->start_ns);
	timeline->arrow_count++;
	json_add(start, "id", json_count(timeline->arrow_count));
	json_add(end, "id", json_count(timeline->arrow_count));
	json_add(end, "bp", json_text("e"));
	timeline_add(timeline, start);
	timeline_add(timeline, end);
}

static void print_work(struct timeline *timeline, const struct stream_work *work,
		       const struct replayed_call *replayed, struct track track)
{
	static const char *const kinds[] = {[TRACE_DEVICE_KERNEL] = "kernel",
					    [TRACE_DEVICE_COPY] = "copy",
					    [TRACE_DEVICE_FILL] = "fill"};

	const struct device_span *span = &work->span;
	const char *kind = kinds[span->kind];
	cJSON *event =
		new_event("X", work->kernel ? work->kernel : kind, kind, track, work->start_ns);
	json_add(event, "dur", microseconds_json(span->duration_ns));
	cJSON *args = json_add(event, "args", cJSON_CreateObject());
	json_add(args, "device", json_count(span->device));
	json_add(args, "stream", json_count(span->stream));
	json_add(args, "correlation", json_count(span->correlation));
	if (work->launcher)
		json_add(args, "launched_by", json_text(work->launcher));
	if (replayed && replayed->name)
		json_add(args, "captured_from", json_text(replayed->name));
	if (replayed && source_has_name(replayed->source))
		json_add(args, "source_line", json_text(source_label(replayed->source, false)));
	timeline_add(timeline, event);
	timeline->slice_count++;
	if (work->launch_tid)
		print_arrow(timeline, work, track);
}

static void drop_what_is_not_shown(struct streams *streams, bool with_unclaimed)
{
	const struct timeline *timeline = streams->timeline;
	size_t kept = 0;
	for (size_t i = 0; i < streams->count; i++) {
		struct stream_work *work = &streams->work[i];
		work->start_ns = (uint64_t)work->span.start_ns + streams->delay_ns;
		const struct replayed_call *replayed = replayed_call_of(streams, work);
		bool is_selected = work->launcher ? work->is_selected : with_unclaimed;
		if ((is_selected || (replayed && replayed->is_selected)) &&
		    work->span.duration_ns >= timeline->limits.shortest_ns &&
		    is_in_time_range(timeline, work->start_ns, work->span.duration_ns))
			streams->work[kept++] = *work;
	}
	streams->count = kept;
}

void streams_close(struct streams *streams, uint32_t pid, bool with_unclaimed)
{
	struct timeline *timeline = streams->timeline;
	struct lanes lanes = {0};
	if (!streams->work) {
		hash_table_free(&streams->replays, free);
		return;
	}
	drop_what_is_not_shown(streams, with_unclaimed);
	qsort(streams->work, streams->count, sizeof *streams->work, by_stream_then_start);
	for (size_t i = 0; i < streams->count; i++) {
		const struct stream_work *work = &streams->work[i];
		if (i > 0 && stream_of(work) != stream_of(work - 1))
			lanes.count = 0;
		print_work(timeline, work, replayed_call_of(streams, work),
			   track_for(timeline, &lanes, pid, work));
	}
	if (streams->delay_ns > timeline->largest_delay_ns)
		timeline->largest_delay_ns = streams->delay_ns;
	hash_table_free(&streams->replays, free);
	free(streams->work);
	*streams = (struct streams){0};
}
