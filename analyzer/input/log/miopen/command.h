/* Reading a MIOpenDriver command: one that MIOpen logged, one of ours, or one that was typed. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_COMMAND_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_COMMAND_H

#include "input/log/miopen/shape.h"
#include "input/log/parse/format.h"

/* The driver means -s for a batch norm's saved statistics and -r for its running ones. The logs of
 * ROCm 6 have the two swapped. */
enum miopen_letters {
	MIOPEN_LETTERS_UNKNOWN,
	MIOPEN_LETTERS_SWAPPED,
	MIOPEN_LETTERS_RIGHT,
};

struct miopen_command_line {
	const char *words; /* after the program's name */
	struct span tag;   /* the function that logged them, earlier in the same line; or empty */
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
	bool needs_letters; /* its statistics are unknown for want of them */
	bool is_recurrent;
};

bool miopen_read_command(struct log *log, const struct miopen_command_line *line,
			 struct miopen_command *command);

#endif
