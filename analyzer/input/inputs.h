/* The files that a command was given, as one stream of calls. */
#ifndef DIAGTRACE_INPUT_INPUTS_H
#define DIAGTRACE_INPUT_INPUTS_H

#include "base/process.h"
#include "input/trace/summing.h"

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

/* The same for files that are known to be only a part of their run. */
bool inputs_open_share(struct inputs *inputs, char *const *paths, size_t count);

const struct process *inputs_process(const struct inputs *inputs, size_t index);

/* What a log has said of itself, once it has been read. */
const struct process *inputs_log(const struct inputs *inputs, size_t index);

/* From the earliest process that has it, or NULL. */
const char *inputs_fact(const struct inputs *inputs, const char *section, const char *key);

bool inputs_have_device_time(const struct inputs *inputs);
bool inputs_include_file(const struct inputs *inputs, const char *path);

/* Gives a trace's calls as they end, so before their callers, one thread after another. Logs
 * follow. */
void inputs_read(struct inputs *inputs, call_sink *sink, void *context);

/* The same, but quicker, for a sink that only adds up. After a brief call that went well, those
 * that follow at once and differ from it only in their times may come as one, with totals. */
void inputs_read_totals(struct inputs *inputs, call_sink *sink, void *context);

/* Quicker still, for a sink that looks at no numbers among a call's values, its status included:
 * the calls of a sum may differ in those too. */
void inputs_read_times(struct inputs *inputs, call_sink *sink, void *context);

/* Gives each call whole, in order of entry, without a link to its caller. Those that are there only
 * as totals are left out, with a notice. */
void inputs_read_in_order(struct inputs *inputs, call_sink *sink, void *context,
			  bool show_progress);

/* From the first start to the last known moment. Known once the calls have been read. */
uint64_t inputs_wall_ns(const struct inputs *inputs);

/* Also says what the inputs turned out to lack. */
void inputs_close(struct inputs *inputs);

/* What a user with no trace can try. */
void explain_missing_trace(void);

#endif
