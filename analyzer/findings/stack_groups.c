#include "findings/stack_groups.h"

#include "common/base/allocate.h"
#include "common/base/hash.h"
#include "common/call/call_text.h"
#include "findings/running.h"

#include <stdlib.h>

#define MOST_RANKS_SHOWN_APART 8

static bool is_outermost_frame(const struct finding *finding)
{
	return finding->kind->is_stack_frame && !finding->is_continued;
}

/* Each process has its own record of a file, so files are compared by their interned paths. */
static uint64_t place_key(const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	uint64_t key = hash_word(finding->severity, finding->process->fate);
	key = hash_word(key, (uintptr_t)call->function->routine->name);
	key = hash_word(key, (uintptr_t)(call->site_object ? call->site_object->path : NULL));
	key = hash_word(hash_word(key, call->site_offset), finding->stack_key);
	if (call->source)
		key = hash_word(hash_word(key, (uintptr_t)call->source->file->path),
				call->source->line);
	return key;
}

/* A crash mostly comes soon after a call begins, and a worker only does part of another's call. */
static bool is_likelier_cause(const struct finding *finding, const struct finding *other)
{
	const struct call *ours = finding_call(finding);
	const struct call *theirs = finding_call(other);
	return ours->is_on_worker != theirs->is_on_worker ? theirs->is_on_worker
							  : ours->start_ns > theirs->start_ns;
}

/* The finding that a process is to be blamed on. */
struct suspect {
	struct finding *finding;
	bool is_shared; /* an earlier process is already blamed on the same place */
};

/* Gives the places that stay errors: at least one for each process. */
static struct hash_table blamed_places(const struct finding_list *list)
{
	struct hash_table places = {0};
	struct suspect suspect = {0};
	for (size_t i = 0; i <= list->count; i++) {
		struct finding *finding = i < list->count ? list->items[i] : NULL;
		if (finding &&
		    (!is_outermost_frame(finding) || finding->severity != SEVERITY_ERROR))
			continue;
		if (suspect.finding && (!finding || finding->process != suspect.finding->process)) {
			if (!suspect.is_shared)
				hash_table_add_first(&places, place_key(suspect.finding),
						     suspect.finding);
			suspect = (struct suspect){0};
		}
		if (!finding)
			break;
		suspect.is_shared |=
			hash_table_find(&places, place_key(finding), NULL, NULL) != NULL;
		if (!suspect.finding || is_likelier_cause(finding, suspect.finding))
			suspect.finding = finding;
	}
	return places;
}

static void excuse(struct finding *finding)
{
	free(finding->message);
	finding->severity = SEVERITY_NOTE;
	finding->message = format_text("another thread was in %s when the process died; the trace "
				       "cannot tell which thread was at fault",
				       finding_call(finding)->function->routine->name);
}

/* The first of the stacks at each place, which counts the others. */
static struct hash_table first_stacks(const struct finding_list *list)
{
	struct hash_table firsts = {0};
	for (size_t i = 0; i < list->count; i++)
		if (is_outermost_frame(list->items[i]))
			hash_table_add_first(&firsts, place_key(list->items[i]), list->items[i]);
	return firsts;
}

static bool is_of_running_rank(const struct finding *finding)
{
	return finding->process->fate == PROCESS_RUNNING && finding->process->rank >= 0;
}

/* In a job that hangs, each rank's innermost call matters. A few ranks are all shown, with their
 * own arguments. More are merged only if their whole stacks agree. */
static void keep_running_ranks_apart(const struct finding_list *list)
{
	size_t count = 0;
	for (size_t i = 0; i < list->count; i++)
		count += is_outermost_frame(list->items[i]) && is_of_running_rank(list->items[i]);
	uint64_t inner_key = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		if (!finding->kind->is_stack_frame || !is_of_running_rank(finding))
			continue;
		finding->stack_key = count > MOST_RANKS_SHOWN_APART
					     ? inner_key
					     : (uint64_t)finding->process->rank + 1;
		inner_key = finding->is_continued ? place_key(finding) : 0;
	}
}

static void name_running_ranks(const struct finding_list *list, const struct hash_table *firsts)
{
	struct hash_table lists = {0};
	for (size_t i = 0; i < list->count; i++) {
		const struct finding *finding = list->items[i];
		if (is_outermost_frame(finding) && is_of_running_rank(finding))
			rank_list_add(hash_table_obtain(&lists, place_key(finding),
							sizeof(struct rank_list)),
				      finding->process->rank);
	}
	for (size_t i = 0; i < firsts->capacity; i++) {
		struct finding *first = firsts->entries[i].item;
		struct rank_list *ranks =
			first ? hash_table_find(&lists, place_key(first), NULL, NULL) : NULL;
		if (!ranks)
			continue;
		const struct call *call = finding_call(first);
		char *who = rank_list_text(ranks);
		bool is_one = ranks->count == 1;
		free(first->message);
		first->message = format_text(
			"%s %s still running and %s been in %s for %s%s; %s may be hung", who,
			is_one ? "is" : "are", is_one ? "has" : "have",
			call->function->routine->name, is_one ? "" : "about ",
			duration_text(running_call_age_ns(call)).text, is_one ? "it" : "they");
		free(who);
		free(ranks->ranks);
	}
	hash_table_free(&lists, free);
}

void merge_stacks(struct finding_list *list)
{
	keep_running_ranks_apart(list);
	struct hash_table blamed = blamed_places(list);
	struct hash_table firsts = first_stacks(list);
	name_running_ranks(list, &firsts);
	bool is_repeat = false;
	bool is_excused = false;
	/* Going backwards meets each stack's outermost frame first. */
	for (size_t i = list->count; i-- > 0;) {
		struct finding *finding = list->items[i];
		if (!finding->kind->is_stack_frame)
			continue;
		if (is_outermost_frame(finding)) {
			uint64_t key = place_key(finding);
			struct finding *first = hash_table_find(&firsts, key, NULL, NULL);
			is_repeat = first != finding;
			is_excused = finding->severity == SEVERITY_ERROR &&
				     !hash_table_find(&blamed, key, NULL, NULL);
			first->count += is_repeat;
		}
		if (is_repeat) {
			finding_free(finding);
			list->items[i] = NULL;
		} else if (is_excused) {
			excuse(finding);
		}
	}
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i])
			list->items[kept++] = list->items[i];
	list->count = kept;
	hash_table_free(&blamed, NULL);
	hash_table_free(&firsts, NULL);
}
