/* Reading bench lines back. */
#ifndef DIAGTRACE_COMMON_CLIENT_BENCH_PARSE_H
#define DIAGTRACE_COMMON_CLIENT_BENCH_PARSE_H

#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

#define MAX_COMMAND_WORDS 256

struct command_words {
	char *words[MAX_COMMAND_WORDS + 1]; /* ended by NULL */
	size_t count;
	const char *comment; /* after the #, or NULL */
};

/* Splits a line in place, undoing its quotes. Fails on an open quote, on too many words, and on
 * anything that a shell would do more with than pass on. */
bool split_command(char *line, struct command_words *command);

/* A line with no comment, or with someone else's, stands for one call at level 1. */
struct bench_totals parse_bench_comment(const char *comment);

/* Marks as unknown the inputs that the comment lists after `unknown=`, and gives a bit for each. */
uint64_t forget_unknown(struct call_draft *draft, const char *comment);

/* The rest of the comment's `unknown=` list, from the first name that is not an argument of the
 * routine. This is a line's `left_out`. It is interned, or NULL. */
const char *left_out_by_comment(const struct routine *routine, const char *comment);

/* Takes one `--flag value` of diag-bench's function. Gives NULL, or what is wrong with it. */
const char *parse_own_argument(struct call_draft *draft, const char *flag, const char *value);

/* As duration_text prints it, or with any number of digits. */
bool parse_duration(struct span text, uint64_t *ns);

#endif
