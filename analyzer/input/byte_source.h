/* An input's bytes, decompressed if they are gzipped. */
#ifndef DIAGTRACE_BYTE_SOURCE_H
#define DIAGTRACE_BYTE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

struct byte_source {
	gzFile file;
	char *bytes; /* with a zero at `end` */
	size_t capacity;
	size_t start;
	size_t end;
	uint64_t counted; /* towards the progress bar */
};

/* Takes over the descriptor, and reads the first bytes. */
void source_open(struct byte_source *source, int descriptor);

/* Keeps the bytes from `start` on and reads more. Gives false at the end. */
bool source_refill(struct byte_source *source);

/* Why reading ended early, or NULL. */
const char *source_failure(const struct byte_source *source);

/* Copies the rest to a file that can be read out of order. Gives its descriptor, or -1. */
int source_spool(struct byte_source *source);

/* Closing it again does nothing. */
void source_close(struct byte_source *source);

#endif
