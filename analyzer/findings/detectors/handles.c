/* A handle that two threads use at once, and handles that are created for one call each. */
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/client/bench_line.h"
#include "findings/detector.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_BRIEF_USES 2
#define FEWEST_BRIEF_HANDLES 8

static const struct finding_kind shared_handle = {.id = "shared-handle",
						  .severity = SEVERITY_WARNING};
static const struct finding_kind handle_churn = {.id = "handle-churn", .severity = SEVERITY_NOTE};

struct handle_use {
	const struct thread_identity *thread; /* the latest to use it */
	uint64_t busy_until_ns;
	uint64_t calls;
	bool is_replacement; /* the thread that first used it had been using another handle */
};

struct handle_uses {
	struct hash_table handles; /* of struct handle_use */
	const struct thread_identity *last_thread;
	struct call_copy first_replacement;
	bool has_shared; /* more than one thread used some handle */
};

struct overlap_search {
	struct handle_uses *uses;
	struct finding_list *list;
};

static struct handle_use *use_of(const struct handle_uses *uses, const struct handle *handle)
{
	return hash_table_find(&uses->handles, hash_word(0, (uintptr_t)handle), NULL, NULL);
}

/* The advice is about GPU libraries. Threads may share a plan, a grid or a primitive. */
static bool is_judged(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	return call_has_bench_line(call) && !routine->is_named_by_log &&
	       (routine->is_gpu || !routine->catalog);
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct handle_uses *uses = state;
	if (!is_programs_call(call) || !is_judged(call))
		return;
	struct handle_use *use = use_of(uses, call->handle);
	if (!use) {
		use = allocate(sizeof *use);
		use->thread = call->thread;
		use->is_replacement = uses->last_thread == call->thread;
		hash_table_add(&uses->handles, hash_word(0, (uintptr_t)call->handle), use);
		if (use->is_replacement && !uses->first_replacement.call.function)
			copy_call(&uses->first_replacement, call);
	}
	use->calls += call->count;
	uses->has_shared |= use->thread->tid != call->thread->tid;
	uses->last_thread = call->thread;
}

static void find_overlap(void *context, struct call *call)
{
	struct overlap_search *search = context;
	struct handle_use *use = call->handle ? use_of(search->uses, call->handle) : NULL;
	if (!use || !call_has_bench_line(call))
		return;
	if (call->start_ns < use->busy_until_ns && use->thread->tid != call->thread->tid) {
		struct finding *finding = finding_repeat(search->list, &shared_handle, 0, call);
		if (finding) {
			finding->is_numbered = true;
			finding->message = format_text(
				"threads %" PRIu32 " and %" PRIu32 " used handle %#" PRIx64
				" at once; they share its stream, modes and workspace, so give "
				"each its own",
				use->thread->tid, call->thread->tid, call->handle->address);
		}
	}
	if (call->start_ns + call->elapsed_ns > use->busy_until_ns) {
		use->busy_until_ns = call->start_ns + call->elapsed_ns;
		use->thread = call->thread;
	}
}

static void report_churn(const struct handle_uses *uses, struct finding_list *list)
{
	size_t brief = 0;
	size_t replacements = 0;
	for (size_t i = 0; i < uses->handles.capacity; i++) {
		const struct handle_use *use = uses->handles.entries[i].item;
		if (use && use->calls <= MOST_BRIEF_USES) {
			brief++;
			replacements += use->is_replacement;
		}
	}
	if (replacements >= FEWEST_BRIEF_HANDLES)
		finding_add(
			list, &handle_churn, &uses->first_replacement.call,
			format_text("%zu handles were each made for a call or two; making one is "
				    "slow, so keep it and use it again",
				    brief));
}

/* Calls come one thread at a time, so finding an overlap takes a second pass in time order. */
static void finish(void *state, const struct detector_context *context)
{
	struct handle_uses *uses = state;
	struct inputs traces = traces_among(context->inputs);
	report_churn(uses, context->list);
	if (uses->has_shared)
		inputs_read_in_order(&traces, find_overlap,
				     &(struct overlap_search){uses, context->list}, false);
	hash_table_free(&uses->handles, free);
}

const struct detector handles_detector = {
	.kinds = {&shared_handle, &handle_churn},
	.state_size = sizeof(struct handle_uses),
	.call_classes = CALLS_WITH_HANDLE,
	.add_call = add_call,
	.finish = finish,
};
