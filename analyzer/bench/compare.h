/* The same lines on several libraries, side by side. */
#ifndef DIAGTRACE_BENCH_COMPARE_H
#define DIAGTRACE_BENCH_COMPARE_H

#include "bench/request.h"

/* Here the outcomes are those of the request's lines on each of its libraries in turn. */
void print_comparison(FILE *out, const struct request *request, const struct outcome *outcomes);

/* For a request with one library or none. */
void print_projected_total(FILE *out, const struct request *request,
			   const struct outcome *outcomes);

/* Members of a JSON object, each after a comma. */
void print_totals_as_json(FILE *out, const struct request *request, const struct outcome *outcomes);

/* An outcome's median over that of its line on the first library, or NaN. */
double ratio_to_first(const struct request *request, const struct outcome *outcomes, size_t index);

#endif
