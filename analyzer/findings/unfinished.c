#include "findings/unfinished.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/call/call_text.h"
#include "model/facts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NS_PER_SECOND 1000000000U

static uint64_t pid_key(const struct process *process)
{
	return hash_word(hash_word(hash_word(0, process->pid), (uintptr_t)process->host),
			 (uintptr_t)process->run);
}

/* execl and its like are not noted, but the program that they start keeps the pid, and may have a
 * trace of its own. */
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

static uint64_t age_ns(const struct call *call)
{
	const struct process *process = call->thread->process;
	struct timespec clock;
	clock_gettime(CLOCK_REALTIME, &clock);
	uint64_t now = (uint64_t)clock.tv_sec * NS_PER_SECOND + (uint64_t)clock.tv_nsec;
	uint64_t start = process->start_unix_ns + (call->start_ns - process->start_ns);
	return now > start + call->elapsed_ns ? now - start : call->elapsed_ns;
}

void report_unfinished(struct unfinished_detector *detector, struct finding_list *list,
		       const struct inputs *inputs, const struct call *call)
{
	const struct process *process = call->thread->process;
	const char *name = call->function->routine->name;
	enum severity severity = SEVERITY_ERROR;
	char *message;
	if (process->fate == PROCESS_RUNNING) {
		severity = SEVERITY_WARNING;
		message = format_text("the process is still running and has been in %s for %s; it "
				      "may be hung",
				      name, duration_text(age_ns(call)).text);
	} else if (process->fate == PROCESS_EXITED && called_exit(call->thread)) {
		message = format_text("the process exited from inside %s", name);
	} else if (process->exit_status != 0) {
		severity = SEVERITY_NOTE;
		message =
			format_text("a thread was still in %s when the process exited with status "
				    "%" PRIu32,
				    name, process->exit_status);
	} else if (process->fate == PROCESS_EXITED ||
		   was_replaced(&detector->last_programs, inputs, process)) {
		severity = SEVERITY_NOTE;
		message = format_text("a thread was still in %s when the process %s", name,
				      process->fate == PROCESS_EXITED ? "exited normally"
								      : "started another program");
	} else {
		message = format_text("the process died in %s", name);
	}
	struct finding *finding = finding_add(list, "unfinished-call", severity, call, message);
	finding->is_numbered = true;
	finding->is_continued =
		!is_programs_call(call) && !call->caller->function->routine->is_proxy;
}

void unfinished_detector_release(struct unfinished_detector *detector)
{
	hash_table_free(&detector->last_programs, NULL);
}
