/* The same lines on several libraries or thread counts, side by side. */
#ifndef DIAGTRACE_BENCH_CLI_COMPARE_H
#define DIAGTRACE_BENCH_CLI_COMPARE_H

#include "bench/cli/request.h"
#include "bench/job/outcome.h"

/* `outcomes` has all the lines of the first column, then all those of the second, and so on. Cells
 * must be printed a row at a time. */
void print_comparison_start(FILE *out, const struct request *request);
void print_comparison_cell(FILE *out, const struct request *request, const struct outcome *outcomes,
			   size_t index);
void print_comparison_end(FILE *out, const struct request *request, const struct outcome *outcomes);

/* For a request with one column. */
void print_projected_total(FILE *out, const struct request *request,
			   const struct outcome *outcomes);

/* Prints members of a JSON object that is already open, each after a comma. */
void print_totals_as_json(FILE *out, const struct request *request, const struct outcome *outcomes);

/* An outcome's median time divided by that of the same line in the first column, or NaN. */
double ratio_to_first(const struct request *request, const struct outcome *outcomes, size_t index);

#endif
