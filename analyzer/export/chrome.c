#include "export/chrome.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "export/chrome_streams.h"
#include "export/path_label.h"
#include "source/call_source.h"

/* About 250 MB of JSON. Perfetto needs several times that, and a browser's tab has about 2 GB. */
#define MANY_SLICES 1000000

struct chrome {
	struct timeline timeline;
	struct selection *selection;
	const struct inputs *inputs;
	size_t next_process;
	const struct process *process;
	const struct thread_identity *thread;
	struct track track;
	struct streams streams;
	uint64_t timed_calls;
	uint64_t summarised_calls;
	uint64_t counted_calls;
};

static void close_process(struct chrome *chrome)
{
	if (chrome->process)
		streams_close(&chrome->streams, chrome->track.pid, !chrome->selection->patterns);
}

static char *process_name(const struct process *process)
{
	if (process->rank >= 0)
		return format_text("rank %" PRId32 " (pid %" PRIu32 " on %s)", process->rank,
				   process->pid, process->host);
	return format_text("pid %" PRIu32 " on %s", process->pid, process->host);
}

static void open_next_process(struct chrome *chrome)
{
	size_t index = chrome->next_process++;
	const struct process *process = inputs_process(chrome->inputs, index);
	close_process(chrome);
	chrome->process = process;
	chrome->track.pid = timeline_id(&chrome->timeline, process, process->pid);
	timeline_name_process(&chrome->timeline, chrome->track.pid, process_name(process),
			      process->rank >= 0 ? (size_t)process->rank : index);
	streams_open(&chrome->streams, &chrome->timeline, chrome->inputs->traces[index]);
}

static void move_to_thread(struct chrome *chrome, const struct thread_identity *thread)
{
	while (chrome->process != thread->process)
		open_next_process(chrome);
	chrome->thread = thread;
	chrome->track.tid = timeline_id(&chrome->timeline, thread->process, thread->tid);
	timeline_name_track(&chrome->timeline, chrome->track,
			    format_text("thread %" PRIu32 "%s", thread->tid,
					thread->tid == thread->pid ? " (main)" : ""));
}

static void add_values(cJSON *args, const struct call *call)
{
	cJSON *updated = NULL;
	FOR_EACH_FIELD(field, call->function->routine) {
		struct value value = call_value(call, field);
		if (value.kind == VALUE_UNKNOWN)
			continue;
		if (field->role == FIELD_UPDATED && !updated)
			updated = json_add(args, "updated", cJSON_CreateObject());
		json_add(field->role == FIELD_UPDATED ? updated : args,
			 field->role == FIELD_RESULT ? "result" : field->name, json_value(value));
	}
}

/* A call that never returned is written as a begin event ("B") with no end event. */
static void print_call(struct chrome *chrome, const struct call *call)
{
	static const char *const endings[] = {[ENDED_BY_UNWINDING] = "unwound",
					      [ENDED_UNFINISHED] = "unfinished",
					      [ENDED_UNKNOWN] = "unknown"};

	const struct routine *routine = call->function->routine;
	bool is_open = call->ending == ENDED_UNFINISHED;
	cJSON *event = new_event(is_open ? "B" : "X", routine->name, routine->family, chrome->track,
				 call->start_ns);
	if (!is_open)
		json_add(event, "dur", microseconds_json(call->elapsed_ns));
	cJSON *args = json_add(event, "args", cJSON_CreateObject());
	add_values(args, call);
	const struct source_line *source = call_level(call) == 1 ? call_users_source(call) : NULL;
	if (source_has_name(source))
		json_add(args, "source_line", json_text(source_label(source, false)));
	json_add_device_time(args, call->device_ns);
	if (call->captured)
		json_add(args, "captured", cJSON_CreateTrue());
	if (call->is_query)
		json_add(args, "workspace_query", cJSON_CreateTrue());
	if (call->is_estimated)
		json_add(args, "estimated", cJSON_CreateTrue());
	if (call->has_counted_calls)
		json_add(args, "counted_inside", cJSON_CreateTrue());
	if (call->nan.state != NAN_NONE)
		json_add(args, call->nan.is_infinite ? "inf_in" : "nan_in",
			 json_text(call->nan.argument));
	if (endings[call->ending])
		json_add(args, "ended", json_text(endings[call->ending]));
	timeline_add(&chrome->timeline, event);
	chrome->timeline.slice_count++;
}

/* The duration that counts is the larger of host and device time. So a short call that launches a
 * long kernel is kept, and the arrow to that kernel has a start. If a call is within the limits, so
 * are its callers. */
static bool is_within_limits(const struct timeline *timeline, const struct call *call)
{
	if (call->ending == ENDED_UNFINISHED)
		return is_in_time_range(timeline, call->start_ns, UINT64_MAX);
	return is_in_time_range(timeline, call->start_ns, call->elapsed_ns) &&
	       cost_ns(call->elapsed_ns, call->device_ns) >= timeline->limits.shortest_ns;
}

static bool is_or_is_inside_selected(struct selection *selection, const struct call *call)
{
	while (call && !selection_has(selection, call))
		call = call->caller;
	return call != NULL;
}

static void add_call(void *context, struct call *call)
{
	struct chrome *chrome = context;
	if (call->is_logged)
		return;
	if (call->is_replayed) {
		if (call->thread->process == chrome->process)
			streams_note_replay(&chrome->streams, call,
					    is_or_is_inside_selected(chrome->selection, call));
		return;
	}
	if (call_was_only_counted(call) && !call->thread->process->is_summarised) {
		chrome->counted_calls += selection_has(chrome->selection, call) ? call->count : 0;
		return;
	}
	if (call->totals && call->ending != ENDED_UNFINISHED) {
		chrome->summarised_calls += call->count + call->captured;
		return;
	}
	chrome->timed_calls++;
	if (call->thread != chrome->thread)
		move_to_thread(chrome, call->thread);
	bool is_within = is_within_limits(&chrome->timeline, call);
	if (selection_has(chrome->selection, call) && is_within)
		print_call(chrome, call);
	if (call->launch_count > 0)
		streams_note_launch(&chrome->streams, call,
				    is_or_is_inside_selected(chrome->selection, call),
				    is_within ? &chrome->track : NULL);
}

static void explain_gaps(const struct chrome *chrome)
{
	const struct timeline *timeline = &chrome->timeline;
	const struct timeline_limits *limits = &timeline->limits;
	bool has_limits = limits->from_ns || limits->to_ns < UINT64_MAX || limits->shortest_ns;
	if (chrome->inputs->log_count > 0)
		print_message("a log does not say when its calls were made, so they are not on the "
			      "timeline; --format folded and html show them");
	if (chrome->summarised_calls > 0)
		print_message("a summary keeps only totals, so the timeline lacks %" PRIu64
			      " call%s; --format folded and html count them",
			      chrome->summarised_calls, plural(chrome->summarised_calls));
	if (chrome->counted_calls > 0)
		print_message("the timeline lacks %" PRIu64
			      " tiny nested calls that were only counted; "
			      "DIAGTRACE_DETAIL=all records them",
			      chrome->counted_calls);
	if (timeline->largest_delay_ns > 0)
		print_message("the GPU's clock is behind the host's; its work is drawn up to %s "
			      "later, so that none precedes its launch",
			      duration_text(timeline->largest_delay_ns).text);
	if (has_limits && timeline->slice_count == 0 && chrome->timed_calls > 0)
		print_message("no call is within the limits; the run lasted %s",
			      duration_text(inputs_wall_ns(chrome->inputs)).text);
	if (timeline->slice_count > MANY_SLICES)
		print_message("%zu slices may be too many for a browser; --min-duration, --from, "
			      "--to and --levels leave some out",
			      timeline->slice_count);
}

bool print_chrome_trace(struct view *view, struct inputs *inputs, struct timeline_limits limits)
{
	struct chrome chrome = {
		.timeline = {.out = view->out, .limits = limits},
		.selection = &view->selection,
		.inputs = inputs,
	};
	if (inputs->count > 0) {
		fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", view->out);
		inputs_read(inputs, add_call, &chrome);
		while (chrome.next_process < inputs->count)
			open_next_process(&chrome);
		close_process(&chrome);
		fputs("\n]}\n", view->out);
	}
	explain_gaps(&chrome);
	timeline_release(&chrome.timeline);
	return chrome.timed_calls > 0 || (inputs->count > 0 && chrome.summarised_calls == 0);
}
