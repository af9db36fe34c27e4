/* One thing that is wrong with a run, or worth knowing; and the list that detectors add to. */
#ifndef DIAGTRACE_FINDINGS_FINDING_H
#define DIAGTRACE_FINDINGS_FINDING_H

#include "base/process.h"
#include "common/base/hash_table.h"

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
};

/* A copy that outlives the reading. It points into itself, and has no link to its caller. */
struct call_copy {
	struct call call; /* with no function if nothing has been copied */
	struct call_totals totals;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct finding {
	const char *kind;
	enum severity severity;
	char *message;
	const struct process *process; /* or NULL */
	struct call_copy example;      /* the earliest of the calls that it stands for, if any */
	uint64_t count;
	uint64_t cost_ns;		    /* the time that it is about, or 0 */
	const struct process *last_counted; /* if the count is of processes */
	bool is_numbered;
	uint64_t number;   /* of the example among its function's calls, from 1; or 0 */
	bool is_continued; /* its call was in flight inside that of the finding before it */
};

struct finding_list {
	struct finding **items;
	size_t count;
	struct hash_table groups;
};

void copy_call(struct call_copy *copy, const struct call *call);

static inline const struct call *finding_call(const struct finding *finding)
{
	return finding->example.call.function ? &finding->example.call : NULL;
}

/* Takes over the message. `call` may be NULL. */
struct finding *finding_add(struct finding_list *list, const char *kind, enum severity severity,
			    const struct call *call, char *message);

/* Counts a call in the group of this key. If it is the group's earliest so far, gives the finding,
 * with no message, for the caller to describe; and else NULL. */
struct finding *finding_repeat(struct finding_list *list, uint64_t group, const struct call *call);

/* For what holds of a whole process: those that give the same message make one finding. */
void finding_add_for_process(struct finding_list *list, const char *kind, enum severity severity,
			     const struct process *process, char *message);

void finding_list_free(struct finding_list *list);

/* False for what only groups calls, such as a named region. */
static inline bool is_library_call(const struct call *call)
{
	return !call->function->routine->is_region;
}

/* Whether the program made it, and not a library on the program's behalf. */
static inline bool is_programs_call(const struct call *call)
{
	for (const struct call *caller = call->caller; caller; caller = caller->caller)
		if (is_library_call(caller))
			return false;
	return is_library_call(call);
}

#endif
