/* The file of lines that -f names. */
#ifndef DIAGTRACE_BENCH_CLI_LINE_FILE_H
#define DIAGTRACE_BENCH_CLI_LINE_FILE_H

#include "bench/cli/request.h"

/* Adds the file's jobs to the request. Options in `arguments` override a line's own. Gives false,
 * after saying why, if the file has no jobs or exceeds a limit. */
bool read_line_file(struct request *request, const struct job *defaults, char *const *arguments);

#endif
