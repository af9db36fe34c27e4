/* Collecting what is printed to a stream, for a place that takes a string. */
#ifndef DIAGTRACE_COMMON_BASE_MEMSTREAM_H
#define DIAGTRACE_COMMON_BASE_MEMSTREAM_H

#include <stdio.h>

struct memstream {
	FILE *stream;
	char *text;
	size_t length;
};

FILE *memstream_open(struct memstream *printed);

/* The caller frees the text. */
char *memstream_close(struct memstream *printed);

/* Prints the text as a CSV cell, and frees it. */
void memstream_to_csv_cell(struct memstream *printed, FILE *out);

#endif
