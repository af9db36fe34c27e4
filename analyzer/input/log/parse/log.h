/* The log that is being read, and the functions through which formats report what they find. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_LOG_H
#define DIAGTRACE_INPUT_LOG_PARSE_LOG_H

#include "base/process.h"
#include "common/base/hash_table.h"
#include "input/log/parse/calls.h"
#include "input/log/parse/line.h"

#define EXIT_BAD_INPUT 2

struct log {
	struct process process; /* its facts come from log_note */
	struct log_line line;	/* the current one */
	struct hash_table names;
	struct log_calls *calls;
	uint64_t used;
	uint64_t rejected;
	uint64_t first_rejected;
	uint64_t first_repeated; /* the first line whose `repeats` mattered */
	/* The last line, if it has no newline: in the first if rejected, in the second if used. */
	uint64_t cut_line;
	uint64_t flagged_line;
};

/* Adds the current line's record, with that line's rank and `repeats`. Copies what it needs. */
void log_add(struct log *log, const struct log_record *record);

/* For a record that may come from an earlier line. The format applies that line's `repeats`. */
void log_add_for_rank(struct log *log, int32_t rank, const struct log_record *record);

/* Counts a record as not understood. A format needs this only for a record of several lines that
 * turns out to be bad after its first line was accepted. */
void log_reject(struct log *log, uint64_t line_number);

/* Keeps a line such as the library's version, for the report's header. */
void log_note(struct log *log, const char *library, struct span text);

/* For an input past a limit: says that it has over `limit` of `what`, and exits. */
_Noreturn void log_refuse(const struct log *log, int limit, const char *what);

/* Interns the name of a function or argument that the catalog lacks. NULL if it is too long. */
const char *log_name(struct log *log, struct span name);

/* Counts any other interned object against the limit on such names, which bounds their memory.
 * For a name from a trace, the log is NULL and nothing is counted. */
void log_count_name(struct log *log, const void *interned);

/* Says how many records were used, and how many were not understood. */
void log_report_counts(const struct log *log);

#endif
