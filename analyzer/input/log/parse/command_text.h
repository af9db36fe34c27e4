/* A vendor's command, rebuilt word by word and quoted, so that text from a log cannot become shell
 * code. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_COMMAND_TEXT_H
#define DIAGTRACE_INPUT_LOG_PARSE_COMMAND_TEXT_H

#include "common/client/bench_parse.h"

/* Initialise it to zeros. */
struct command_text {
	size_t length;
	char text[4096];
};

/* As split_command, but --flag=value gives two words. */
bool split_client_command(char *line, struct command_words *words);

/* One or two dashes and a name. A negative number is no flag. */
bool is_flag(const char *word);

bool is_number(const char *word);

/* Whether -h or --help is among a command's arguments. The client then makes no call. */
bool asks_for_help(const char *arguments);

/* The word after the flag, the empty string if it is last, or NULL if it is absent. A client takes
 * the last of a flag that is repeated, and so does this. */
const char *word_after(const struct command_words *words, const char *flag);

/* Quotes the word if it has to. False if there is no room. */
bool command_add(struct command_text *command, const char *word);

/* Copies the unknown flag at `*next`, in a list that NULL ends, with its value, if any, and any
 * further numbers. Moves `*next` past them. Fails if the word is not a flag, if the flag makes the
 * client read its arguments from a file, or if there is no room. */
bool command_keep_flag(struct command_text *command, char *const **next);

#endif
