/* Lists of words in one string, with a single space between each two. Nothing here allocates. */
#ifndef DIAGTRACE_COMMON_BASE_WORDS_H
#define DIAGTRACE_COMMON_BASE_WORDS_H

#include "common/base/span.h"

#define WORD_SIZE 96

/* Takes the next word off the list. The word is empty at the end. */
struct span next_word(const char **list);

/* The same as a C string, cut short if it does not fit. False at the end. */
bool copy_next_word(const char **list, char word[WORD_SIZE]);

bool list_has(const char *list, struct span word);

/* For a list from the system, which has its own separator and may end in a newline. */
bool has_word(const char *words, char separator, const char *word, size_t length);

bool matches_any_glob(const char *globs, const char *text);

#endif
