/* Collecting what is printed to a stream, for a place that takes a string. */
#ifndef DIAGTRACE_COMMON_BASE_MEMSTREAM_H
#define DIAGTRACE_COMMON_BASE_MEMSTREAM_H

#include <stdio.h>

struct capture {
	FILE *stream;
	char *text;
	size_t length;
};

FILE *capture_start(struct capture *capture);

/* The caller frees the text. */
char *capture_finish(struct capture *capture);

/* Prints the text as a CSV cell, and frees it. */
void capture_to_csv_cell(struct capture *capture, FILE *out);

#endif
