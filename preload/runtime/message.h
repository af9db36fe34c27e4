/* The tracer's own messages: one line, in one write to stderr. */
#ifndef DIAGTRACE_RUNTIME_MESSAGE_H
#define DIAGTRACE_RUNTIME_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

enum message_level {
	MESSAGE_QUIET,
	MESSAGE_ERROR, /* recording has stopped */
	MESSAGE_WARNING,
	MESSAGE_INFO,
	MESSAGE_DEBUG,
};

extern enum message_level message_threshold;

void message(enum message_level level, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Unlike strerror, it never allocates to load a translation. */
const char *error_text(int number);

/* Writes all the bytes, or fails with errno set. It needs the critical section. */
bool write_without_signals(int descriptor, const char *bytes, size_t length);

#endif
