/* What an input tells of the process that made its calls. */
#ifndef DIAGTRACE_BASE_PROCESS_H
#define DIAGTRACE_BASE_PROCESS_H

#include "common/call/call.h"
#include "common/format/matrix_counts.h"
#include "common/probe/system_probe.h"

enum process_fate {
	PROCESS_EXITED, /* by exit or _exit */
	PROCESS_RUNNING,
	PROCESS_VANISHED, /* by a signal or exec; before format 3, by _exit too */
};

/* What `diag-analyze run` has added to a trace from its samples. */
struct line_time {
	const struct source_line *source;
	uint64_t wall_ns;
	uint64_t own_ns;	  /* the part outside the Python functions that it called */
	bool has_long_operations; /* as opposed to many that take microseconds */
};

/* CPU time outside the traced calls: all of it in one object, or the part in one of its symbols. */
struct native_time {
	const char *object;
	const char *symbol; /* NULL for the whole object; mangled */
	uint64_t cpu_ns;
	uint64_t wall_ns; /* of a whole object; threads that ran together share it */
};

/* What the preload saw of the matrices of one site and size, in a sample of its calls. */
struct matrix_use {
	uint64_t id;
	const struct function *function;
	const struct source_line *source; /* or NULL */
	uint64_t site_offset;
	uint64_t m; /* the arguments of these names, or 0 */
	uint64_t n;
	uint64_t library_frames; /* of a script's packages, between its line and the call */
	uint64_t counts[MATRIX_COUNT_KINDS];
};

struct process {
	const char *path;
	const char *writer;
	const char *run;
	const char *host;
	uint32_t pid;
	int32_t rank;
	enum process_fate fate;
	uint32_t exit_status;
	bool exited_at_once;	 /* by _exit */
	bool hides_exit_at_once; /* its trace cannot tell _exit from a signal */
	bool incomplete; /* its last calls may be missing, for one of the next three reasons */
	bool is_damaged;
	bool may_lack_last_calls;
	const char *stop_cause; /* why recording stopped early, or NULL */
	uint64_t missed_calls;	/* lost in gaps, after which recording went on */
	bool is_summarised;	/* some of its calls are there only as totals */
	bool is_reduced;
	bool called_exec;
	bool is_span;	    /* its trace began at diagtrace_start, and not with the process */
	bool outlived_span; /* its trace was stopped; `fate` is then PROCESS_EXITED */
	bool has_device_time;
	bool has_interpreter;
	/* See input/lead_thread.h. NULL if it has one thread, or makes no MPI call. */
	const struct thread_identity *lead_thread;
	bool threads_take_turns; /* in MPI, so their waits can be added up */
	uint64_t start_unix_ns;
	/* These two use the same clock as a call's start. The end, and the three counts after it,
	 * are known only once the calls have been read. */
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t pooled_calls;	/* calls whose arguments a summary dropped */
	uint64_t sure_launches; /* the sums of these two fields of its calls */
	uint64_t untimed_launches;
	uint64_t cpu_ns;
	uint64_t cpu_wait_ns;
	bool knows_cpu_time;
	bool knows_cpu_wait;
	struct line_time *line_times;
	size_t line_time_count;
	struct native_time *native_times;
	size_t native_time_count;
	struct matrix_use *matrix_uses;
	size_t matrix_use_count;
	struct fact *facts;
	size_t fact_count;
	const struct function **functions; /* those that it called */
	size_t function_count;
};

static inline uint64_t process_lifetime_ns(const struct process *process)
{
	return process->end_ns > process->start_ns ? process->end_ns - process->start_ns : 0;
}

/* For summed calls, the earliest that the last can have ended. */
static inline uint64_t call_end_ns(const struct call *call)
{
	return call->totals ? call->totals->last_start_ns + call->totals->min_ns
			    : call->start_ns + call->elapsed_ns;
}

#endif
