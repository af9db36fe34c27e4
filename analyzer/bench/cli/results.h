/* Printing what came of the jobs. */
#ifndef DIAGTRACE_BENCH_CLI_RESULTS_H
#define DIAGTRACE_BENCH_CLI_RESULTS_H

#include "bench/cli/request.h"
#include "bench/job/outcome.h"

/* The jobs are the request's lines in each of its columns in turn. */
struct results {
	FILE *out;
	const struct request *request;
	const struct job *jobs;
	const struct outcome *outcomes;
	size_t count;
	size_t printed;
};

static inline bool results_are_a_table(const struct results *results)
{
	return results->request->format == FORMAT_TEXT && request_columns(results->request) > 1;
}

/* Jobs must be run, and printed, in this order. */
size_t results_job_at(const struct results *results, size_t position);

void print_result(struct results *results, size_t index);

/* Jobs that are still waiting are left out of the totals. */
void print_results_end(const struct results *results);

#endif
