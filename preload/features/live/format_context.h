/* Where the preload runs the text code that it shares with the analyzer, out of the program's
 * sight: on a stack of its own, in the C locale, with its own floating-point state, heap and
 * stream. */
#ifndef DIAGTRACE_FEATURES_LIVE_FORMAT_CONTEXT_H
#define DIAGTRACE_FEATURES_LIVE_FORMAT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The first call takes the stream from the program's heap, so it must not be on a call's path. */
bool format_context_prepare(void);

/* Takes the critical section. Fails, now and ever after, if memory runs out. */
bool format_context_run(void (*work)(void *context), void *context);

/* These are for the work. The first gives an empty stream that puts `prefix` before each line. */
FILE *format_context_start_text(const char *prefix);
const char *format_context_text(size_t *length);

#endif
