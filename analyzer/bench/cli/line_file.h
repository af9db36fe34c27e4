/* The file of lines that -f names. */
#ifndef DIAGTRACE_BENCH_CLI_LINE_FILE_H
#define DIAGTRACE_BENCH_CLI_LINE_FILE_H

#include "bench/cli/request.h"

/* Adds its jobs to the request, with the options in `arguments` over their own. Gives false, after
 * saying why, if it has none or is past a limit. */
bool read_line_file(struct request *request, const struct job *defaults, char *const *arguments);

#endif
