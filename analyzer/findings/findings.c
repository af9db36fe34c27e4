#include "findings/findings.h"

#include "findings/call_numbers.h"
#include "findings/endings.h"
#include "findings/system.h"

#include <stdlib.h>
#include <string.h>

void findings_add(void *context, struct call *call)
{
	struct findings *findings = context;
	status_detector_add(&findings->statuses, &findings->list, call);
	if (call->is_logged)
		return;
	if (call->ending == ENDED_UNFINISHED && is_library_call(call))
		report_unfinished(&findings->unfinished, &findings->list, findings->inputs, call);
	if (call->nan.state != NAN_NONE)
		nan_detector_add(&findings->nans, call);
	if (call->handle)
		handle_detector_add(&findings->handles, call);
	library_detector_add(&findings->libraries, &findings->list, call);
	untraced_detector_add(&findings->untraced, call);
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static bool is_in_flight(const struct finding *finding)
{
	return strcmp(finding->kind, "unfinished-call") == 0;
}

/* A cause comes before the death that it led to, and a thread's calls in flight stay together. */
static int gravest_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left;
	const struct finding *b = *(struct finding *const *)right;
	const struct call *ours = &a->example.call;
	const struct call *theirs = &b->example.call;
	int order = compare(a->severity, b->severity);
	order = order ? order : compare(is_in_flight(a), is_in_flight(b));
	if (!order && is_in_flight(a)) {
		order = compare(a->process->start_ns, b->process->start_ns);
		order = order ? order : compare(ours->thread->tid, theirs->thread->tid);
		order = order ? order : compare(ours->depth, theirs->depth);
	}
	order = order ? order : compare(ours->start_ns, theirs->start_ns);
	return order ? order : strcmp(a->message, b->message);
}

static void drop_unselected(struct finding_list *list, struct selection *selection)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		const struct call *call = finding_call(finding);
		if (!call || selection_has(selection, call)) {
			finding->is_continued &=
				kept > 0 && call && is_in_flight(list->items[kept - 1]) &&
				list->items[kept - 1]->example.call.thread == call->thread;
			list->items[kept++] = finding;
		} else {
			free(finding->message);
			free(finding);
		}
	}
	list->count = kept;
}

void findings_finish(struct findings *findings)
{
	struct finding_list *list = &findings->list;
	/* A log may be a pipe, and cannot be read twice. */
	struct inputs traces = {.traces = findings->inputs->traces,
				.count = findings->inputs->count};
	unfinished_detector_release(&findings->unfinished);
	nan_detector_report(&findings->nans, list);
	library_detector_report(&findings->libraries, list);
	untraced_detector_report(&findings->untraced, list, findings->inputs);
	handle_detector_report(&findings->handles, list, &traces);
	for (size_t i = 0; i < traces.count; i++)
		report_process(list, inputs_process(&traces, i));
	report_endings(list, findings->inputs);
	if (list->count > 1)
		qsort(list->items, list->count, sizeof(struct finding *), gravest_first);
	drop_unselected(list, findings->selection);
	number_calls(list, &traces);
}
