/* Printing what came of the jobs. */
#ifndef DIAGTRACE_BENCH_RESULTS_H
#define DIAGTRACE_BENCH_RESULTS_H

#include "bench/request.h"

/* The jobs are the request's lines on each of its libraries in turn. */
void print_results(FILE *out, const struct request *request, const struct job *jobs,
		   const struct outcome *outcomes, size_t count);

#endif
