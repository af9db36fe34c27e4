#include "findings/findings.h"

#include "common/base/allocate.h"
#include "findings/call_numbers.h"
#include "findings/capture_advice.h"
#include "findings/causes.h"
#include "findings/detectors.h"
#include "model/balance.h"
#include "model/communication.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Advice with less at stake is noise. */
#define LEAST_SHARE_OF_THE_RUN 0.02

struct subscriber {
	void (*add_call)(void *state, const struct detector_context *context,
			 const struct call *call); /* NULL ends a list */
	void *state;
};

static struct subscriber *subscribers_to(const struct findings *findings, unsigned classes)
{
	struct subscriber *list = allocate((detector_count + 1) * sizeof *list);
	struct subscriber *end = list;
	for (size_t i = 0; i < detector_count; i++)
		if (detectors[i]->call_classes & classes)
			*end++ = (struct subscriber){detectors[i]->add_call, findings->states[i]};
	return list;
}

void findings_start(struct findings *findings, const struct inputs *inputs,
		    struct selection *selection)
{
	*findings = (struct findings){
		.context = {inputs, &findings->list},
		.selection = selection,
		.states = allocate(detector_count * sizeof(void *)),
	};
	for (size_t i = 0; i < detector_count; i++)
		findings->states[i] = allocate(detectors[i]->state_size);
}

/* Processes are read in order, so all those before `next` have ended. NULL ends all that remain. */
static void end_processes_before(struct findings *findings, const struct process *next)
{
	const struct inputs *inputs = findings->context.inputs;
	for (; findings->ended_processes < inputs->count; findings->ended_processes++) {
		const struct process *process = inputs_process(inputs, findings->ended_processes);
		if (process == next)
			break;
		for (size_t i = 0; i < detector_count; i++)
			if (detectors[i]->end_process)
				detectors[i]->end_process(findings->states[i], &findings->context,
							  process);
	}
	findings->process = next;
}

static unsigned classes_of(const struct call *call)
{
	if (call->is_logged)
		return LOGGED_CALLS;
	return TRACED_CALLS | (call->ending == ENDED_UNFINISHED ? UNFINISHED_CALLS : 0) |
	       (call->nan.state != NAN_NONE ? CALLS_WITH_NAN : 0) |
	       (call->handle ? CALLS_WITH_HANDLE : 0) |
	       (is_programs_call(call) ? PROGRAMS_CALLS : 0) |
	       (call_is_outermost(call) ? OUTERMOST_CALLS : 0) |
	       (call->elapsed_ns >= LONG_CALL_NS * call->count ? LONG_CALLS : 0) |
	       (call_communicates(call) ? COMMUNICATING_CALLS : 0) |
	       (call->device_ns ? CALLS_WITH_DEVICE_TIME : 0) |
	       (call->source ? CALLS_WITH_SOURCE : 0) |
	       (call->function->integer_bits == 64 ? CALLS_WITH_WIDE_INTEGERS : 0);
}

void findings_add(void *context, struct call *call)
{
	struct findings *findings = context;
	if (!call->is_logged && call->thread->process != findings->process)
		end_processes_before(findings, call->thread->process);
	unsigned classes = classes_of(call);
	if (!findings->subscribers[classes])
		findings->subscribers[classes] = subscribers_to(findings, classes);
	for (const struct subscriber *each = findings->subscribers[classes]; each->add_call; each++)
		each->add_call(each->state, &findings->context, call);
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static bool is_advice(const struct finding *finding)
{
	return finding->severity != SEVERITY_ERROR && finding->cost_ns > 0;
}

/* Errors, then warnings of what may be wrong, then advice on speed, then other notes. */
static unsigned urgency_of(const struct finding *finding)
{
	return is_advice(finding) ? 2 * SEVERITY_WARNING + 1 : 2 * finding->severity;
}

/* Among equals, the stacks of unfinished calls come last: another finding may be the cause of the
 * crash that they show. */
static int most_urgent_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left;
	const struct finding *b = *(struct finding *const *)right;
	const struct call *ours = &a->example.call;
	const struct call *theirs = &b->example.call;
	int order = compare(urgency_of(a), urgency_of(b));
	order = order ? order : compare(b->cost_ns, a->cost_ns);
	order = order ? order : compare(a->kind->is_stack_frame, b->kind->is_stack_frame);
	if (!order && a->kind->is_stack_frame) {
		order = compare(a->process->start_ns, b->process->start_ns);
		order = order ? order : compare(ours->thread->tid, theirs->thread->tid);
		order = order ? order : compare(ours->depth, theirs->depth);
	}
	order = order ? order : compare(ours->start_ns, theirs->start_ns);
	return order ? order : strcmp(a->message, b->message);
}

/* Advice holds however deep its example lies, so --levels does not apply to it. */
static bool is_wanted(const struct finding *finding, struct selection *selection, uint64_t wall_ns)
{
	const struct call *call = finding_call(finding);
	if (!is_advice(finding))
		return !call || selection_has_at(selection, call, call_blas_level(call));
	return (double)finding->cost_ns >= LEAST_SHARE_OF_THE_RUN * (double)wall_ns &&
	       (!call || !selection->patterns ||
		selection_has_routine(selection, call->function->routine));
}

static void drop_unwanted(struct finding_list *list, struct selection *selection, uint64_t wall_ns)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		const struct call *call = finding_call(finding);
		if (is_wanted(finding, selection, wall_ns)) {
			finding->is_continued &=
				kept > 0 && call && list->items[kept - 1]->kind->is_stack_frame &&
				list->items[kept - 1]->example.call.thread == call->thread;
			list->items[kept++] = finding;
		} else {
			finding_free(finding);
		}
	}
	list->count = kept;
}

/* The inputs may have been recorded hours apart, and that gap is not part of the run. */
static uint64_t run_length_ns(const struct inputs *inputs)
{
	uint64_t lifetimes_ns = 0;
	for (size_t i = 0; i < inputs->count; i++)
		lifetimes_ns += process_lifetime_ns(inputs_process(inputs, i));
	return MIN(lifetimes_ns, longest_host_wall_ns(inputs));
}

void findings_finish(struct findings *findings)
{
	struct finding_list *list = &findings->list;
	end_processes_before(findings, NULL);
	for (size_t i = 0; i < detector_count; i++) {
		if (detectors[i]->finish)
			detectors[i]->finish(findings->states[i], &findings->context);
		free(findings->states[i]);
	}
	free(findings->states);
	for (unsigned classes = 0; classes < CALL_CLASS_SETS; classes++)
		free(findings->subscribers[classes]);
	if (list->count > 1)
		qsort(list->items, list->count, sizeof(struct finding *), most_urgent_first);
	drop_unwanted(list, findings->selection, run_length_ns(findings->context.inputs));
	drop_explained_advice(list);
	number_calls(list, findings->context.inputs);
	advise_capture_of_crashes(list, findings->context.inputs);
}
