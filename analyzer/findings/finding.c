#include "findings/finding.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"

#include <stdlib.h>
#include <string.h>

void copy_call(struct call_copy *copy, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	copy->call = *call;
	copy->call.caller = NULL;
	copy->call.inputs = copy->inputs;
	if (call->totals) {
		copy->totals = *call->totals;
		copy->call.totals = &copy->totals;
	}
	if (call->inputs)
		memcpy(copy->inputs, call->inputs, routine->input_words * sizeof *call->inputs);
	if (call->outputs)
		copy->call.outputs = memcpy(copy->outputs, call->outputs,
					    routine->output_words * sizeof *call->outputs);
}

static void set_example(struct finding *finding, const struct call *call)
{
	copy_call(&finding->example, call);
	finding->example.call.count += !call->is_logged && call->count == 0;
	finding->process = call->is_logged ? NULL : call->thread->process;
}

struct finding *finding_add(struct finding_list *list, const struct finding_kind *kind,
			    const struct call *call, char *message)
{
	struct finding *finding = allocate(sizeof *finding);
	finding->kind = kind;
	finding->severity = kind->severity;
	finding->message = message;
	finding->count = 1;
	if (call)
		set_example(finding, call);
	APPEND(list->items, list->count, finding);
	return finding;
}

struct finding *finding_repeat(struct finding_list *list, const struct finding_kind *kind,
			       uint64_t key, const struct call *call)
{
	uint64_t group = hash_word(hash_word(0, (uintptr_t)kind), key);
	struct finding *finding = hash_table_find(&list->groups, group, NULL, NULL);
	if (!finding) {
		finding = finding_add(list, kind, call, NULL);
		finding->count = call->count;
		hash_table_add(&list->groups, group, finding);
		return finding;
	}
	finding->count += call->count;
	if (call->is_logged || call->start_ns >= finding->example.call.start_ns)
		return NULL;
	set_example(finding, call);
	free(finding->message);
	finding->message = NULL;
	return finding;
}

struct finding *finding_advise(struct finding_list *list, const struct finding_kind *kind,
			       uint64_t key, const struct call *example, uint64_t cost_ns)
{
	uint64_t group = hash_word(hash_word(0, (uintptr_t)kind), key);
	struct finding *finding = hash_table_find(&list->groups, group, NULL, NULL);
	if (finding) {
		finding->count++;
		if (cost_ns <= finding->cost_ns)
			return NULL;
		if (example)
			set_example(finding, example);
		free(finding->message);
		free(finding->fix);
		finding->message = finding->fix = NULL;
	} else {
		finding = finding_add(list, kind, example, NULL);
		hash_table_add(&list->groups, group, finding);
	}
	finding->cost_ns = cost_ns;
	return finding;
}

struct finding *finding_add_for_process(struct finding_list *list, const struct finding_kind *kind,
					const struct process *process, char *message)
{
	uint64_t group = hash_bytes(0, message, strlen(message));
	struct finding *finding = hash_table_find(&list->groups, group, NULL, NULL);
	if (finding) {
		finding->count += finding->last_counted != process;
		finding->last_counted = process;
		free(message);
		return NULL;
	}
	finding = finding_add(list, kind, NULL, message);
	finding->process = finding->last_counted = process;
	hash_table_add(&list->groups, group, finding);
	return finding;
}

void finding_advise_setting(struct finding *finding, const char *setting, const char *more)
{
	finding->setting = setting;
	finding->fix = format_text("Set %s.%s", setting, more);
}

void finding_free(struct finding *finding)
{
	free(finding->message);
	free(finding->fix);
	free(finding);
}

void finding_list_free(struct finding_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		finding_free(list->items[i]);
	free(list->items);
	hash_table_free(&list->groups, NULL);
}
