/* A text log as an input. It is read once, as a stream. */
#ifndef DIAGTRACE_INPUT_LOG_FILE_H
#define DIAGTRACE_INPUT_LOG_FILE_H

#include "common/base/hash_table.h"
#include "input/log/lines.h"
#include "input/log/parse/calls.h"

#include <sys/stat.h>

struct log {
	struct process process; /* its facts are the formats' notes */
	struct stat status;
	struct line_reader reader;
	struct log_line line; /* the latest */
	struct hash_table names;
	void **states;
	struct log_calls *calls;
	bool was_read;
	/* It starts with a bench or profile line of rocBLAS. Those lack modes that a trace has, and
	 * the first form of a call that is read speaks for it. */
	bool is_read_last;
	uint64_t used;
	uint64_t rejected;
	uint64_t first_rejected;
	uint64_t cut_line;
	uint64_t flagged_line; /* was used, though it may be cut */
};

/* Takes over the source, and reads up to the first line of any format. Gives NULL after saying why
 * if there is none. */
struct log *log_open(const char *path, const struct stat *status, struct byte_source source);

/* Exits, after saying why, if the log is past a limit. */
void log_read(struct log *log, struct log_calls *calls);

/* Says how many records were used, and how many were not understood. */
void log_close(struct log *log);

#endif
