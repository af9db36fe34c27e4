/* The interface of a detector: code that examines a run and adds findings to a list. Each detector
 * is one file in detectors/, and one row of the table in detectors.c. */
#ifndef DIAGTRACE_FINDINGS_DETECTOR_H
#define DIAGTRACE_FINDINGS_DETECTOR_H

#include "findings/finding.h"
#include "input/inputs.h"

#define MOST_KINDS_OF_A_DETECTOR 8
#define LONG_CALL_NS 10000

/* Classes of calls. A call from a trace is in TRACED_CALLS and perhaps in later classes too; one
 * from a log is in LOGGED_CALLS alone. */
enum call_class {
	LOGGED_CALLS = 1 << 0,
	TRACED_CALLS = 1 << 1,
	UNFINISHED_CALLS = 1 << 2,
	CALLS_WITH_NAN = 1 << 3,
	CALLS_WITH_HANDLE = 1 << 4,
	PROGRAMS_CALLS = 1 << 5, /* see is_programs_call */
	LONG_CALLS = 1 << 6,	 /* of LONG_CALL_NS or more on average */
	CALLS_WITH_SOURCE = 1 << 7,
	CALLS_WITH_WIDE_INTEGERS = 1 << 8,
	OUTERMOST_CALLS = 1 << 9, /* see call_is_outermost */
	COMMUNICATING_CALLS = 1 << 10,
	CALLS_WITH_DEVICE_TIME = 1 << 11,
	CALL_CLASS_SETS = 1 << 12, /* the number of combinations */
};

/* What every function of a detector is given: the run to examine, and where its findings go. */
struct detector_context {
	const struct inputs *inputs;
	struct finding_list *list;
};

/* Each function may be NULL. Its `state` points to `state_size` bytes that start as zeros. */
struct detector {
	const struct finding_kind *kinds[MOST_KINDS_OF_A_DETECTOR]; /* all that it can add */
	size_t state_size;

	/* `add_call` gets each call that is in one of these classes, in the order of
	 * inputs_read_totals: one process at a time, and a call before its caller. It runs millions
	 * of times, so it must be cheap, and the state must not grow with the number of calls. One
	 * `struct call` may stand for many calls; see its `count`. */
	unsigned call_classes;
	void (*add_call)(void *state, const struct detector_context *context,
			 const struct call *call);

	/* Runs once for each traced process, after its last call, and also if it made none. */
	void (*end_process)(void *state, const struct detector_context *context,
			    const struct process *process);

	/* Runs once, when all the inputs have been read. It frees what the state points to. */
	void (*finish)(void *state, const struct detector_context *context);
};

/* The inputs for a second pass over the calls. Logs are left out, since a log may be a pipe. */
static inline struct inputs traces_among(const struct inputs *inputs)
{
	return (struct inputs){.traces = inputs->traces, .count = inputs->count};
}

#endif
