/* The calls that were running when a process ended, or that still are; and the failed rank that
 * caused other ranks to be killed. */
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/call/call_text.h"
#include "common/format/crash_facts.h"
#include "common/format/named_functions.h"
#include "findings/causes.h"
#include "findings/detector.h"
#include "findings/running.h"
#include "findings/stack_groups.h"
#include "model/communication.h"
#include "model/facts.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct finding_kind unfinished_call = {
	.id = "unfinished-call", .severity = SEVERITY_ERROR, .is_stack_frame = true};
static const struct finding_kind failed_rank = {.id = "failed-rank", .severity = SEVERITY_ERROR};

struct unfinished_state {
	struct hash_table last_programs; /* the latest process with each pid; filled on first use */
};

static uint64_t pid_key(const struct process *process)
{
	return hash_word(hash_word(hash_word(0, process->pid), (uintptr_t)process->host),
			 (uintptr_t)process->run);
}

/* Whether the process ended by exec. The preload does not intercept execl and its relatives, but
 * the new program keeps the pid, so a later trace with the same pid shows it too. */
static bool was_replaced(struct hash_table *last_programs, const struct inputs *inputs,
			 const struct process *process)
{
	for (size_t i = last_programs->count ? 0 : inputs->count; i-- > 0;) {
		const struct process *other = inputs_process(inputs, i);
		hash_table_add_first(last_programs, pid_key(other), other);
	}
	return process->called_exec ||
	       hash_table_find(last_programs, pid_key(process), NULL, NULL) != process;
}

static bool called_exit(const struct thread_identity *thread)
{
	const struct fact *fact = fact_of(thread->process, "run", "exit_thread");
	return thread->tid == (fact ? strtoull(fact->value, NULL, 10) : thread->pid);
}

/* NULL unless the process made calls on a small stack. */
static char *small_stack_hint(const struct process *process)
{
	const struct fact *size = fact_of(process, "run", SMALL_STACK_BYTES);
	if (!size)
		return NULL;
	return format_text(
		"A thread made calls on a stack of only %llu KiB, which may be too small, though "
		"no "
		"overflow was seen. Try 64 MiB, with pthread_attr_setstacksize, OMP_STACKSIZE "
		"or `ulimit -s`.",
		strtoull(size->value, NULL, 10) / 1024);
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	struct unfinished_state *unfinished = state;
	if (!is_library_call(call))
		return;
	const struct process *process = call->thread->process;
	const char *name = call->function->routine->name;
	enum severity severity = unfinished_call.severity;
	char *message;
	if (process->fate == PROCESS_RUNNING) {
		severity = SEVERITY_WARNING;
		message = format_text("the process is still running and has been in %s for %s; it "
				      "may be hung",
				      name, duration_text(running_call_age_ns(call)).text);
	} else if (process->fate == PROCESS_EXITED && called_exit(call->thread)) {
		/* A function that the user named may be the program's usual way out. */
		if (process->exit_status == 0 &&
		    strcmp(call->function->routine->family, TRACE_NAMED_FAMILY) == 0)
			severity = SEVERITY_NOTE;
		message = format_text("the process exited from inside %s", name);
	} else if (process->exit_status != 0) {
		severity = SEVERITY_NOTE;
		message =
			format_text("a thread was still in %s when the process exited with status "
				    "%" PRIu32,
				    name, process->exit_status);
	} else if (process->fate == PROCESS_EXITED ||
		   was_replaced(&unfinished->last_programs, context->inputs, process)) {
		severity = SEVERITY_NOTE;
		message = format_text("a thread was still in %s when the process %s", name,
				      process->fate == PROCESS_EXITED ? "exited normally"
								      : "started another program");
	} else {
		message = format_text("the process died in %s", name);
	}
	struct finding *finding = finding_add(context->list, &unfinished_call, call, message);
	finding->severity = severity;
	finding->fix = process->fate == PROCESS_VANISHED ? small_stack_hint(process) : NULL;
	finding->is_numbered = true;
	finding->is_continued = !is_programs_call(call) && call->caller &&
				!call->caller->function->routine->is_proxy;
}

static bool was_killed(const struct process *process)
{
	return process->rank >= 0 && process->fate == PROCESS_VANISHED && !process->called_exec;
}

/* Only the first process of each rank counts. Its children inherit the rank number, but their
 * failure does not end the job. The inputs list processes in the order of their starts. */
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

/* False may only mean that we cannot tell: the end time of a killed process is that of its last
 * record, and the clocks of two hosts need not agree. */
static bool is_known_to_outlive(const struct process *process, const struct process *failed)
{
	return process->host == failed->host && process->end_ns > failed->end_ns;
}

/* A call that was cut off because another rank had failed is not itself at fault. A rank that waits
 * in MPI writes nothing, so it is excused even if it is not known to have outlived the other. */
static void excuse_stopped_calls(struct finding_list *list, const struct process *failed)
{
	const struct thread_identity *waiting = NULL;
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		const struct call *call = finding_call(finding);
		if (!call || finding->kind != &unfinished_call || !was_killed(finding->process))
			continue;
		/* A call is listed before its callers. */
		waiting = call_communicates(call) ? call->thread : waiting;
		bool has_outlived = is_known_to_outlive(finding->process, failed);
		if (!has_outlived && (call->thread != waiting || finding->process == failed))
			continue;
		free(finding->message);
		finding->severity = SEVERITY_NOTE;
		finding->message = format_text(
			"rank %" PRId32 " was in %s when it was stopped, %s rank %" PRId32
			" had failed",
			finding->process->rank, call->function->routine->name,
			has_outlived ? "after" : "and", failed->rank);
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
		list, &failed_rank, failed,
		format_text("rank %" PRId32 " %s with exit status %" PRIu32 " after %s, and %zu "
			    "other process%s killed, as a launcher does when one rank fails",
			    failed->rank, is_first ? "ended first," : "ended", failed->exit_status,
			    duration_text(failed->end_ns - failed->start_ns).text, killed,
			    killed == 1 ? " was" : "es were"));
}

static void finish(void *state, const struct detector_context *context)
{
	struct unfinished_state *unfinished = state;
	report_failed_rank(context->list, context->inputs);
	drop_explained_findings(context->list);
	merge_stacks(context->list);
	hash_table_free(&unfinished->last_programs, NULL);
}

const struct detector unfinished_detector = {
	.kinds = {&unfinished_call, &failed_rank},
	.state_size = sizeof(struct unfinished_state),
	.call_classes = UNFINISHED_CALLS,
	.add_call = add_call,
	.finish = finish,
};
