/* A log's lines, cleaned of what terminals, launchers and log collectors add. */
#ifndef DIAGTRACE_LOG_LINES_H
#define DIAGTRACE_LOG_LINES_H

#include "input/byte_source.h"
#include "input/log_dialect.h"

struct line_reader {
	struct byte_source source;
	uint64_t lines; /* that have ended */
	uint64_t first_overlong;
	uint64_t overlong_count;
};

/* The line lasts until the next is read. */
bool read_log_line(struct line_reader *reader, struct log_line *line);

#endif
