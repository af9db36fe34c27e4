/* The files that a command was given, as one stream of calls. */
#ifndef DIAGTRACE_INPUT_INPUTS_H
#define DIAGTRACE_INPUT_INPUTS_H

#include "base/process.h"
#include "input/parts.h"
#include "input/two_sinks.h"

struct inputs {
	struct trace **traces; /* the earliest process first */
	size_t count;
	struct log_file **logs;
	size_t log_count;
	size_t unreadable_count; /* of the files, and parts of reduced files, that were left out */
	bool has_left_out_totals;
};

/* Each path is a trace, a directory of traces, a log or `-`. Gives false after saying why. */
bool inputs_open(struct inputs *inputs, char *const *paths, size_t count);

/* As inputs_open, for files that are known to be only a part of their run. It does not point out
 * the run's other files. */
bool inputs_open_share(struct inputs *inputs, char *const *paths, size_t count);

const struct process *inputs_process(const struct inputs *inputs, size_t index);

/* A log's path and notes, such as the library's version. The notes exist once it has been read. */
const struct process *inputs_log(const struct inputs *inputs, size_t index);

/* The value of a fact, from the earliest process that recorded it; or NULL. */
const char *inputs_fact(const struct inputs *inputs, const char *section, const char *key);

bool inputs_have_device_time(const struct inputs *inputs);
bool inputs_include_file(const struct inputs *inputs, const char *path);

/* Gives each trace's calls in the order in which they ended, so callees come before their callers.
 * Threads are read one after another, and logs after the traces. */
void inputs_read(struct inputs *inputs, call_sink *sink, void *context);

/* As inputs_read, but faster, for a sink that only adds up. After a short call that succeeded, a
 * run of calls that differ from it only in their times may arrive as one call with `totals`. */
void inputs_read_totals(struct inputs *inputs, call_sink *sink, void *context);

/* Faster still, for a sink that reads no numeric argument or result, not even the status. The calls
 * that arrive as one may then differ in those too. */
void inputs_read_times(struct inputs *inputs, call_sink *sink, void *context);

/* For totals that can be merged, this uses several cores. The result is that of giving every call
 * to the reducer's `add` with `context`. */
void inputs_reduce(struct inputs *inputs, const struct reducer *reducer, void *context);

/* As inputs_read_totals, with each sink on a core of its own if it can be. */
void inputs_read_twice(struct inputs *inputs, struct two_sinks *sinks);

/* Gives each finished call in the order of entry, without a link to its caller. Calls that a
 * summary keeps only as totals are left out, and inputs_close says so. */
void inputs_read_in_order(struct inputs *inputs, call_sink *sink, void *context,
			  bool show_progress);

/* Says whether some tiny nested calls were only counted. It does not look into reduced traces. */
bool inputs_have_counters(const struct inputs *inputs);

/* From the first start to the last known moment. Known once the calls have been read. */
uint64_t inputs_wall_ns(const struct inputs *inputs);

/* Also prints what the inputs turned out to lack. */
void inputs_close(struct inputs *inputs);

/* Prints what a user who got no trace can try. */
void explain_missing_trace(void);

#endif
