#include "model/findings.h"

#include "common/allocate.h"
#include "common/trace_encoding.h"
#include "model/finding_system.h"
#include "model/finding_unfinished.h"

#include <stdlib.h>

/* The findings whose examples are calls to one function in one process. */
struct namesakes {
	struct finding **findings;
	size_t count;
};

void findings_add(void *context, struct call *call)
{
	struct findings *findings = context;
	status_watch_add(&findings->statuses, &findings->list, call);
	if (call->is_logged)
		return;
	if (call->ending == ENDED_UNFINISHED && is_library_call(call))
		report_unfinished(&findings->list, findings->inputs, call);
	if (call->nan.state != NAN_NONE)
		nan_watch_add(&findings->nans, call);
	if (call->handle)
		handle_watch_add(&findings->handles, call);
	library_watch_add(&findings->libraries, &findings->list, call);
}

static uint64_t namesake_key(const struct call *call)
{
	return hash_word(hash_word(0, (uintptr_t)call->thread->process),
			 (uintptr_t)call->function->routine->name);
}

/* A summary's entry has no order within it. If it spans the example, the number is not known,
 * unless the example's own entry has noted it. */
static void count_towards(struct finding *finding, const struct call *call)
{
	const struct call *example = &finding->example.call;
	bool is_in_ordinal = call->totals && example->totals && example->totals->ordinal &&
			     call->thread == example->thread;
	if (is_in_ordinal || call->start_ns > example->start_ns || !finding->is_numbered)
		return;
	finding->number += call->count;
	if (call->totals && call->totals->last_start_ns > example->start_ns) {
		finding->is_numbered = false;
		finding->number = 0;
	}
}

static void count_call(void *table, struct call *call)
{
	const struct namesakes *namesakes = hash_table_find(table, namesake_key(call), NULL, NULL);
	for (size_t i = 0; namesakes && i < namesakes->count; i++)
		count_towards(namesakes->findings[i], call);
}

static void free_namesakes(void *namesakes)
{
	free(((struct namesakes *)namesakes)->findings);
	free(namesakes);
}

/* Threads are read one after another, so a call's place among all of them takes a second reading.
 */
static void number_calls(struct finding_list *list, struct inputs *traces)
{
	struct hash_table table = {0};
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		if (!finding->is_numbered || !finding->process)
			continue;
		const struct call_totals *totals = finding->example.call.totals;
		finding->number = totals ? totals->ordinal : 0;
		if (finding->process->is_reduced)
			continue;
		uint64_t key = namesake_key(&finding->example.call);
		struct namesakes *namesakes = hash_table_find(&table, key, NULL, NULL);
		if (!namesakes) {
			namesakes = allocate(sizeof *namesakes);
			hash_table_add(&table, key, namesakes);
		}
		APPEND(namesakes->findings, namesakes->count, finding);
	}
	if (table.count > 0)
		inputs_read(traces, count_call, &table);
	hash_table_free(&table, free_namesakes);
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
	nan_watch_report(&findings->nans, list);
	library_watch_report(&findings->libraries, list);
	handle_watch_report(&findings->handles, list, &traces);
	for (size_t i = 0; i < traces.count; i++)
		report_process(list, inputs_process(&traces, i));
	if (list->count > 1)
		qsort(list->items, list->count, sizeof(struct finding *), gravest_first);
	drop_unselected(list, findings->selection);
	number_calls(list, &traces);
}
