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

void explain_failure(struct finding_list *list, const struct call *call)
{
	hash_table_add_first(&list->explained, site_key(call), list);
	if (call->ending == ENDED_UNFINISHED)
		hash_table_add_first(&list->explained, death_key(call), list);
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
