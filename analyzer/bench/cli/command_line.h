/* Reading diag-bench's command line, and the file that it may name, into a request. */
#ifndef DIAGTRACE_BENCH_CLI_COMMAND_LINE_H
#define DIAGTRACE_BENCH_CLI_COMMAND_LINE_H

#include "bench/cli/request.h"

/* Exits for bad usage, and after --help or --version. */
void request_parse(struct request *request, char **arguments);

#endif
