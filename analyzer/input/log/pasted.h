/* Undoing what people add to a command when they type it or paste it into a report. */
#ifndef DIAGTRACE_INPUT_LOG_PASTED_H
#define DIAGTRACE_INPUT_LOG_PASTED_H

#include "input/log/parse/format.h"

/* A line with none of these needs no remove_pasted_syntax. */
#define PASTED_SYNTAX "`'\"|>"

/* How far past a line's end join_continuation has to see. */
#define CONTINUATION_LOOKAHEAD 128

/* `text` starts with a line of `length` bytes, and goes on to a zero byte. If the next line
 * continues the command, joins the two in place and gives the offset of the continuation. Otherwise
 * gives 0. `start` is the result of the previous call for this command, or 0. */
size_t join_continuation(char *text, size_t start, size_t length);

/* The count that `sort | uniq -c` or its like has put before the line, or 0. */
uint64_t repeat_count(char *text);

/* Removes the .exe from a client's name. */
void remove_exe_suffix(struct log_line *line);

/* Removes quotes or backticks round a line or a command, the punctuation of a command that is
 * printed as a Python or JSON list, and a pipe or redirection after a command. */
void remove_pasted_syntax(struct log_line *line);

#endif
