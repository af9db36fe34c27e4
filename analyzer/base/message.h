/* What the analyzer says on stderr: one-line messages, and a progress bar on a terminal. */
#ifndef DIAGTRACE_BASE_MESSAGE_H
#define DIAGTRACE_BASE_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Says whether the stream is a terminal that understands escape sequences. */
bool takes_escapes(FILE *stream);

void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

void progress_start(uint64_t total_bytes);
void progress_advance(uint64_t bytes);
void progress_finish(void);

#endif
