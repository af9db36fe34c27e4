/* The ranks of a live MPI job that are in no traced call. In a job that hangs they are the ones
 * that the others wait for, unless they are polling. unfinished.c shows the rest. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "findings/running.h"
#include "model/communication.h"

#include <stdlib.h>

/* A rank that keeps polling has one of its polls recorded many times a second. */
#define POLLING_NS 1000000000

static const struct finding_kind running_rank = {.id = "running-rank", .severity = SEVERITY_NOTE};

/* The ranks whose last calls were from one place. */
struct group {
	struct finding *finding;
	struct rank_list ranks;
	bool is_polling;
};

struct running_ranks {
	/* Of the process whose calls are being read. */
	struct call_copy last;
	bool is_in_a_call;
	bool has_communicated;

	struct hash_table groups;
};

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct running_ranks *ranks = state;
	const struct process *process = call->thread->process;
	if (process->fate != PROCESS_RUNNING || process->rank < 0)
		return;
	ranks->has_communicated |= call_communicates(call);
	ranks->is_in_a_call |= call->ending == ENDED_UNFINISHED;
	if (call_level(call) == 1 && !call_was_only_counted(call) &&
	    (!ranks->last.call.function || call->start_ns >= ranks->last.call.start_ns))
		copy_call(&ranks->last, call);
}

static void add_rank(struct running_ranks *ranks, struct finding_list *list)
{
	const struct call *call = &ranks->last.call;
	const struct routine *routine = call->function->routine;
	bool is_polling = routine->catalog && (routine->catalog->flags & CATALOG_POLLS) &&
			  running_call_age_ns(call) < POLLING_NS;
	uint64_t key =
		hash_word(hash_word(is_polling, (uintptr_t)routine->name), call->site_offset);
	struct group *group = hash_table_obtain(&ranks->groups, key, sizeof *group);
	if (!group->finding)
		group->finding = finding_add(list, &running_rank, call, NULL);
	group->is_polling = is_polling;
	rank_list_add(&group->ranks, call->thread->process->rank);
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	struct running_ranks *ranks = state;
	if (ranks->has_communicated && !ranks->is_in_a_call && ranks->last.call.function &&
	    !process->is_summarised && !process->incomplete)
		add_rank(ranks, context->list);
	ranks->last.call.function = NULL;
	ranks->is_in_a_call = ranks->has_communicated = false;
}

static void describe(struct group *group)
{
	const struct call *call = finding_call(group->finding);
	const char *name = call->function->routine->name;
	char *who = rank_list_text(&group->ranks);
	const char *verb = group->ranks.count == 1 ? "is" : "are";
	group->finding->message =
		group->is_polling
			? format_text("%s %s still running, and polling with %s", who, verb, name)
			: format_text(
				  "%s %s still running, outside the traced calls; the last was "
				  "%s, %s ago",
				  who, verb, name,
				  duration_text(running_call_age_ns(call) - call->elapsed_ns).text);
	free(who);
	free(group->ranks.ranks);
}

static void finish(void *state, const struct detector_context *context)
{
	(void)context;
	struct running_ranks *ranks = state;
	for (size_t i = 0; i < ranks->groups.capacity; i++)
		if (ranks->groups.entries[i].item)
			describe(ranks->groups.entries[i].item);
	hash_table_free(&ranks->groups, free);
}

const struct detector running_ranks_detector = {
	.kinds = {&running_rank},
	.state_size = sizeof(struct running_ranks),
	.call_classes = PROGRAMS_CALLS | COMMUNICATING_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
