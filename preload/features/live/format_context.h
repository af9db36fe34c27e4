/* Live text is printed by code that the preload shares with the analyzer. This runs that code
 * without disturbing the program: on a separate stack, in the C locale, and with its own
 * floating-point state, heap and stream. */
#ifndef DIAGTRACE_FEATURES_LIVE_FORMAT_CONTEXT_H
#define DIAGTRACE_FEATURES_LIVE_FORMAT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The first call uses malloc, so it must not be made during a traced call. */
bool format_context_prepare(void);

/* Takes the critical section. Fails, now and ever after, if memory runs out. */
bool format_context_run(void (*work)(void *context), void *context);

/* For use inside format_context_run. The first gives an empty stream that puts `prefix` before each
 * line, and the second gives what has been printed to it. */
FILE *format_context_start_text(const char *prefix);
const char *format_context_text(size_t *length);

#endif
