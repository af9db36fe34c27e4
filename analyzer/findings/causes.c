#include "findings/causes.h"

#include "common/base/hash.h"

#include <string.h>

static uint64_t death_key(const struct call *call)
{
	return hash_word(0, (uintptr_t)call->thread->process);
}

static uint64_t site_key(const struct call *call)
{
	struct code_address site = call_level(call) > 1 ? call->outer_site : call_site(call);
	return hash_word(hash_word(death_key(call), (uintptr_t)site.object), site.offset);
}

void explain_death(struct finding_list *list, const struct call *call)
{
	if (call->ending == ENDED_UNFINISHED)
		hash_table_add_first(&list->explained, death_key(call), list);
}

void explain_failure(struct finding_list *list, const struct call *call)
{
	hash_table_add_first(&list->explained, site_key(call), list);
	explain_death(list, call);
}

static bool is_explained(const struct finding_list *list, const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	bool is_symptom =
		finding->kind->is_stack_frame || strcmp(finding->kind->id, "error-status") == 0;
	if (!is_symptom || !call || call->is_logged)
		return false;
	uint64_t key = finding->kind->is_stack_frame ? death_key(call) : site_key(call);
	return hash_table_find(&list->explained, key, NULL, NULL) != NULL;
}

void drop_explained_findings(struct finding_list *list)
{
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		if (is_explained(list, list->items[i]))
			finding_free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
	hash_table_free(&list->explained, NULL);
}

static bool is_kind(const struct finding *finding, const char *id)
{
	return strcmp(finding->kind->id, id) == 0;
}

static bool explains_tiny_calls(const struct finding *finding, const struct call *tiny)
{
	const struct call *call = finding_call(finding);
	if (is_kind(finding, "threaded-tiny-calls"))
		return !tiny->function->routine->is_gpu;
	return (is_kind(finding, "repeated-factorization") ||
		is_kind(finding, "explicit-inverse") || is_kind(finding, "matrix-vector-loop")) &&
	       call->site_offset == tiny->site_offset &&
	       call->function->routine->name == tiny->function->routine->name;
}

static bool explains_untraced_time(const struct finding *finding, const struct call *none)
{
	(void)none;
	return is_kind(finding, "gpu-idle") || is_kind(finding, "gpu-sync");
}

static void drop_if_explained(struct finding_list *list, const char *id,
			      bool (*explains)(const struct finding *, const struct call *))
{
	size_t at = 0;
	while (at < list->count && !is_kind(list->items[at], id))
		at++;
	for (size_t i = 0; at < list->count && i < list->count; i++) {
		if (i == at || !explains(list->items[i], finding_call(list->items[at])))
			continue;
		finding_free(list->items[at]);
		list->count--;
		memmove(&list->items[at], &list->items[at + 1],
			(list->count - at) * sizeof(struct finding *));
		return;
	}
}

void drop_explained_advice(struct finding_list *list)
{
	drop_if_explained(list, "tiny-calls", explains_tiny_calls);
	drop_if_explained(list, "mostly-untraced", explains_untraced_time);
}

bool has_misread_arguments(const struct finding_list *list, const struct routine *routine)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct call *call = finding_call(list->items[i]);
		if (call && list->items[i]->kind->has_misread_arguments &&
		    call->function->routine->name == routine->name)
			return true;
	}
	return false;
}
