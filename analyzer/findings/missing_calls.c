#include "findings/missing_calls.h"

#include "common/base/memstream.h"
#include "common/format/samples.h"

#include <inttypes.h>
#include <stdlib.h>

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

static unsigned long untraced_children(const struct inputs *inputs)
{
	const char *count = inputs_fact(inputs, SAMPLES_SECTION, UNTRACED_CHILDREN);
	return count ? strtoul(count, NULL, 10) : 0;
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
	unsigned long children = untraced_children(inputs);
	if (!first && inputs->unreadable_count == 0 && children == 0)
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
	if (children > 0)
		fprintf(out,
			"%s%lu worker process%s not traced, since %s pool started while nothing "
			"was being traced",
			first || inputs->unreadable_count > 0 ? "; " : "", children,
			children == 1 ? " was" : "es were", children == 1 ? "its" : "their");
	return memstream_close(&text);
}
