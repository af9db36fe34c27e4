/* An input's bytes, decompressed if they are gzipped. */
#ifndef DIAGTRACE_BASE_BYTE_SOURCE_H
#define DIAGTRACE_BASE_BYTE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_source {
	char *bytes; /* with a zero at `end`; NULL while the source is not open */
	size_t capacity;
	size_t start;
	size_t end;
	int descriptor;
	bool has_ended;
	uint64_t bytes_read; /* from the descriptor */
	struct gzip *gzip;   /* or NULL */
	const char *failure;
};

/* Takes over the descriptor, and reads the first bytes. */
void source_open(struct byte_source *source, int descriptor);

/* Keeps the bytes from `start` on and reads more. Gives false at the end. */
bool source_refill(struct byte_source *source);

/* Why reading ended early, or NULL. */
static inline const char *source_failure(const struct byte_source *source)
{
	return source->failure;
}

/* Closing it again does nothing. */
void source_close(struct byte_source *source);

#endif
