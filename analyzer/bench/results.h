/* Printing what came of the jobs. */
#ifndef DIAGTRACE_BENCH_RESULTS_H
#define DIAGTRACE_BENCH_RESULTS_H

#include "bench/request.h"

/* The jobs are the request's lines on each of its libraries in turn. */
void print_results(FILE *out, const struct request *request, const struct job *jobs,
		   const struct outcome *outcomes, size_t count);

const char *state_name(const struct outcome *outcome);
const char *verdict_name(const struct verdict *verdict);

/* NAME=VALUE after a space, for each known input whose word has a bit in `chosen`. */
void print_inputs(FILE *out, const struct routine *routine, const uint64_t *inputs,
		  uint64_t chosen);

/* The file that served the call, and the BLAS beneath it. */
void print_service(FILE *out, const struct outcome *outcome);

#endif
