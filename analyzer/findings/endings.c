#include "findings/endings.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/call/call_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_clause(FILE *out, size_t *count, const char *text)
{
	fprintf(out, "%s%s", (*count)++ ? "; " : "", text);
}

static bool lacks_calls(const struct process *process)
{
	return process->incomplete || process->missed_calls > 0;
}

static void print_losses(FILE *out, const struct process *process)
{
	size_t count = 0;
	if (process->missed_calls > 0) {
		fprintf(out,
			"recording had a gap: %" PRIu64 " call%s went unrecorded while the process "
			"was short of file descriptors or memory",
			process->missed_calls, process->missed_calls == 1 ? "" : "s");
		count++;
	}
	if (process->stop_cause) {
		print_clause(out, &count, "recording stopped early, ");
		fprintf(out, "%s, so later calls are missing", process->stop_cause);
	}
	if (process->may_lack_last_calls)
		print_clause(
			out, &count,
			"the trace was written through buffers, because its file system cannot "
			"map files, so the last calls, and any that the process died in, may be "
			"missing");
	if (process->is_damaged)
		print_clause(out, &count,
			     "the trace is cut short or damaged, so calls are missing");
}

char *missing_calls_text(const struct inputs *inputs)
{
	const struct process *first = NULL;
	size_t count = 0;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		count += lacks_calls(process);
		first = first || !lacks_calls(process) ? first : process;
	}
	if (!first && inputs->unreadable_count == 0)
		return NULL;
	struct memstream text;
	FILE *out = memstream_open(&text);
	if (first && inputs->count > 1)
		fprintf(out, "%zu of %zu processes lack calls; in process %" PRIu32 ", ", count,
			inputs->count, first->pid);
	if (first)
		print_losses(out, first);
	if (inputs->unreadable_count > 0)
		fprintf(out, "%s%zu of the run's traces could not be read", first ? "; " : "",
			inputs->unreadable_count);
	return memstream_close(&text);
}

static bool was_killed(const struct process *process)
{
	return process->rank >= 0 && process->fate == PROCESS_VANISHED && !process->called_exec;
}

/* The children of a rank have its number too, but their failure does not end the job. Processes
 * come in order of their starts. */
static const struct process *first_failed_rank(const struct inputs *inputs)
{
	struct hash_table leaders = {0};
	const struct process *first = NULL;
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		uint64_t key = hash_word(0, (uint64_t)process->rank);
		if (process->rank < 0 || process->called_exec ||
		    hash_table_find(&leaders, key, NULL, NULL))
			continue;
		hash_table_add(&leaders, key, (void *)process);
		if (process->exit_status != 0 && (!first || process->end_ns < first->end_ns))
			first = process;
	}
	hash_table_free(&leaders, NULL);
	return first;
}

/* A killed process's end is only its last record, and the clocks of two hosts need not agree. */
static bool is_known_to_outlive(const struct process *process, const struct process *failed)
{
	return process->host == failed->host && process->end_ns > failed->end_ns;
}

static void excuse_stopped_calls(struct finding_list *list, const struct process *failed)
{
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		const struct call *call = finding_call(finding);
		if (!call || strcmp(finding->kind, "unfinished-call") != 0 ||
		    !was_killed(finding->process) || !is_known_to_outlive(finding->process, failed))
			continue;
		free(finding->message);
		finding->severity = SEVERITY_NOTE;
		finding->message = format_text("rank %" PRId32 " was in %s when it was stopped, "
					       "after rank %" PRId32 " had failed",
					       finding->process->rank,
					       call->function->routine->name, failed->rank);
	}
}

static void report_failed_rank(struct finding_list *list, const struct inputs *inputs)
{
	const struct process *failed = first_failed_rank(inputs);
	size_t killed = 0;
	bool is_first = true;
	for (size_t i = 0; failed && i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		if (was_killed(process) && process->rank != failed->rank) {
			killed++;
			is_first &= is_known_to_outlive(process, failed);
		}
	}
	if (killed == 0)
		return;
	excuse_stopped_calls(list, failed);
	finding_add_for_process(
		list, "failed-rank", SEVERITY_ERROR, failed,
		format_text("rank %" PRId32 " %s with exit status %" PRIu32 " after %s, and %zu "
			    "other process%s killed, as a launcher does when one rank fails",
			    failed->rank, is_first ? "ended first," : "ended", failed->exit_status,
			    duration_text(failed->end_ns - failed->start_ns).text, killed,
			    killed == 1 ? " was" : "es were"));
}

void report_endings(struct finding_list *list, const struct inputs *inputs)
{
	char *missing = missing_calls_text(inputs);
	if (missing)
		finding_add(list, "incomplete-trace", SEVERITY_WARNING, NULL, missing);
	report_failed_rank(list, inputs);
}
