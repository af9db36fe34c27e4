/* Reading a MIOpenDriver command: one that MIOpen logged, one of ours, or one that was typed. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_COMMAND_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_COMMAND_H

#include "input/log/miopen/shape.h"
#include "input/log/parse/format.h"

/* To the driver, -s means a batch norm's saved statistics and -r its running ones. ROCm 6 logs the
 * two letters swapped. */
enum miopen_letters {
	MIOPEN_LETTERS_UNKNOWN,
	MIOPEN_LETTERS_SWAPPED,
	MIOPEN_LETTERS_RIGHT,
};

struct miopen_command_line {
	const char *words; /* after the program's name */
	struct span tag;   /* the name of the logging function, in the same line; or empty */
	bool may_be_cut;
	uint64_t repeats;	     /* as in struct log_line */
	enum miopen_letters letters; /* as the rest of the log shows them */
};

struct miopen_command {
	const struct miopen_function *function; /* NULL if the catalog lacks it */
	struct call_draft draft;
	uint64_t shape_key;
	struct bench_totals totals;
	const char *word;	    /* the first, interned */
	const char *text;	    /* rebuilt from checked words, and interned */
	const char *scale_datatype; /* of a batch norm, or NULL */
	enum miopen_letters shows_letters;
	bool needs_letters; /* its lone -s or -r may be swapped, and it is not known whether */
	bool is_recurrent;
};

bool miopen_read_command(struct log *log, const struct miopen_command_line *line,
			 struct miopen_command *command);

#endif
