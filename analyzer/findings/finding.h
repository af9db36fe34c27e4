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

/* The default report lists only the first as things to change. */
enum finding_subject {
	ABOUT_THE_PROGRAM,
	ABOUT_THE_RUN_TIME, /* what "Where the time went" already shows */
};

struct finding_kind {
	const char *id;		/* as the output and the manual spell it */
	enum severity severity; /* the default, which a detector may change in one finding */
	enum finding_subject subject;
	/* Its findings are the frames of a thread's call stack. They are listed together, outermost
	 * first, after the other findings of their severity. */
	bool is_stack_frame;
	bool cannot_be_repeated; /* the fault is in the caller, so a bench line would not show it */
	bool has_misread_arguments; /* the recorded values are not those that the caller meant */
};

/* A call that can be kept after the sink that received it has returned. It has no link to its
 * caller. It holds pointers into itself, so duplicate it with copy_call, not by assignment. */
struct call_copy {
	struct call call; /* `function` is NULL until a call has been copied */
	struct call_totals totals;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct finding {
	const struct finding_kind *kind;
	enum severity severity;
	char *message;
	char *fix;		       /* what to change, in whole sentences, or NULL */
	const char *setting;	       /* the variable that the fix sets, as NAME=VALUE, or NULL */
	const struct process *process; /* or NULL */
	const struct source_line *source;   /* for a finding about a line that made no call */
	struct call_copy example;	    /* the earliest of the calls that it is about, if any */
	uint64_t count;			    /* of the calls, or the processes, that it is about */
	uint64_t cost_ns;		    /* the wall time at stake if it is advice, or else 0 */
	const struct process *last_counted; /* keeps a process from being counted twice */
	/* A detector sets `is_numbered` to have the example shown as dgemm@3, the third dgemm of
	 * its process. `number` is worked out at the end, and stays 0 if the trace cannot tell. */
	bool is_numbered;
	uint64_t number;
	uint64_t stack_key; /* keeps apart the stacks of running ranks; see stack_groups.c */
	/* The example was called by that of the previous finding, and is printed beneath it. */
	bool is_continued;
};

struct finding_list {
	struct finding **items;
	size_t count;
	struct hash_table groups;    /* the findings that count repeats, by key */
	struct hash_table explained; /* see causes.h */
};

void copy_call(struct call_copy *copy, const struct call *call);

static inline const struct call *finding_call(const struct finding *finding)
{
	return finding->example.call.function ? &finding->example.call : NULL;
}

/* Takes ownership of the message. `call` may be NULL. */
struct finding *finding_add(struct finding_list *list, const struct finding_kind *kind,
			    const struct call *call, char *message);

/* Counts the call in the one finding of this kind and key, which is added if need be. If the call
 * is the earliest so far, it becomes the example, and the finding is returned for the caller to
 * set its message. Otherwise the result is NULL. */
struct finding *finding_repeat(struct finding_list *list, const struct finding_kind *kind,
			       uint64_t key, const struct call *call);

/* Counts a process in the one piece of advice of this kind and key. Processes run side by side, so
 * the one with most at stake speaks for all. If that is this one, the finding is returned for the
 * caller to set its message and its fix. Otherwise the result is NULL. */
struct finding *finding_advise(struct finding_list *list, const struct finding_kind *kind,
			       uint64_t key, const struct call *example, uint64_t cost_ns);

/* Adds a finding about a whole process, and takes ownership of the message. Processes that give
 * the same message share one finding, which counts them. Gives the finding if it is new. */
struct finding *finding_add_for_process(struct finding_list *list, const struct finding_kind *kind,
					const struct process *process, char *message);

/* Makes the fix "Set NAME=VALUE.", followed by `more`. The setting must be interned. */
void finding_advise_setting(struct finding *finding, const char *setting, const char *more);

void finding_free(struct finding *finding);
void finding_list_free(struct finding_list *list);

/* False for a region that the program named: it groups calls, but no library function was called.
 */
static inline bool is_library_call(const struct call *call)
{
	return !call->function->routine->is_region;
}

/* Whether the program itself made the call, as opposed to a library from inside another call. */
static inline bool is_programs_call(const struct call *call)
{
	return call_level(call) == 1 && is_library_call(call);
}

#endif
