#include "findings/handles.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/client/bench_line.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_BRIEF_USES 2
#define FEWEST_BRIEF_HANDLES 8

struct handle_use {
	const struct thread_identity *thread; /* the latest to use it */
	uint64_t busy_until_ns;
	uint64_t uses;
	bool is_replacement; /* its first thread had used another before */
};

struct overlap_search {
	struct handle_detector *detector;
	struct finding_list *list;
};

static struct handle_use *use_of(const struct handle_detector *detector,
				 const struct handle *handle)
{
	return hash_table_find(&detector->handles, hash_word(0, (uintptr_t)handle), NULL, NULL);
}

void handle_detector_add(struct handle_detector *detector, const struct call *call)
{
	if (!is_programs_call(call) || !call_has_bench_line(call))
		return;
	struct handle_use *use = use_of(detector, call->handle);
	if (!use) {
		use = allocate(sizeof *use);
		use->thread = call->thread;
		use->is_replacement = detector->last_thread == call->thread;
		hash_table_add(&detector->handles, hash_word(0, (uintptr_t)call->handle), use);
		if (use->is_replacement && !detector->first_replacement.call.function)
			copy_call(&detector->first_replacement, call);
	}
	use->uses += call->count;
	detector->has_shared |= use->thread->tid != call->thread->tid;
	detector->last_thread = call->thread;
}

static void find_overlap(void *context, struct call *call)
{
	struct overlap_search *search = context;
	struct handle_use *use = call->handle ? use_of(search->detector, call->handle) : NULL;
	if (!use || !call_has_bench_line(call))
		return;
	if (call->start_ns < use->busy_until_ns && use->thread->tid != call->thread->tid) {
		uint64_t group = hash_word((uintptr_t)search, 0);
		struct finding *finding = finding_repeat(search->list, group, call);
		if (finding) {
			finding->kind = "shared-handle";
			finding->severity = SEVERITY_WARNING;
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

static void report_churn(const struct handle_detector *detector, struct finding_list *list)
{
	size_t brief = 0;
	size_t replacements = 0;
	for (size_t i = 0; i < detector->handles.capacity; i++) {
		const struct handle_use *use = detector->handles.entries[i].item;
		if (use && use->uses <= MOST_BRIEF_USES) {
			brief++;
			replacements += use->is_replacement;
		}
	}
	if (replacements >= FEWEST_BRIEF_HANDLES)
		finding_add(
			list, "handle-churn", SEVERITY_NOTE, &detector->first_replacement.call,
			format_text("%zu handles were each made for a call or two; making one is "
				    "slow, so keep it and use it again",
				    brief));
}

void handle_detector_report(struct handle_detector *detector, struct finding_list *list,
			    struct inputs *traces)
{
	report_churn(detector, list);
	if (detector->has_shared)
		inputs_read_in_order(traces, find_overlap, &(struct overlap_search){detector, list},
				     false);
	hash_table_free(&detector->handles, free);
}
