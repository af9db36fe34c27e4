/* A log format: the reader of one library's log. Formats are told apart line by line, so one file
 * may mix them. To add one, define a struct log_format and list it in input/log/formats.c. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_FORMAT_H
#define DIAGTRACE_INPUT_LOG_PARSE_FORMAT_H

#include "input/log/parse/limits.h"
#include "input/log/parse/log.h"

enum log_verdict {
	LOG_NOT_MINE,
	LOG_UNDERSTOOD, /* whether or not it gave a call */
	LOG_NOT_UNDERSTOOD,
};

struct log_format {
	const char *markers[6]; /* `read` is offered each line that holds one of these */
	size_t state_size;	/* of `state`, which starts as zeros for each log */
	enum log_verdict (*read)(struct log *log, void *state, struct log_line *line);
	/* For records of several lines: `read` is also offered the lines that no format took. */
	bool reads_unmarked_lines;
	/* Optional. Ends open records and frees what the state owns. */
	void (*finish)(struct log *log, void *state);
	/* Optional. Says whether a log whose first record is this line should be read after the
	 * other logs. Of a call's twins, the first one read supplies the arguments. */
	bool (*is_read_last)(const struct log_line *first);
};

#endif
