/* A file that is replaced whole or not at all. The results first go to a draft, a temporary file
 * with no name, so nothing is left behind however the process ends. */
#ifndef DIAGTRACE_CLI_OUTPUT_FILE_H
#define DIAGTRACE_CLI_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

struct output_file {
	FILE *stream;
	char *target; /* with links followed; NULL for a device or a pipe, which has no draft */
};

/* These give false with the cause in errno. */
bool output_file_can_be_written(const char *path);
bool output_file_open(struct output_file *file, const char *path);

/* Both close the stream. */
bool output_file_commit(struct output_file *file);
void output_file_discard(struct output_file *file);

#endif
