/* Printing what came of the jobs. */
#ifndef DIAGTRACE_BENCH_CLI_RESULTS_H
#define DIAGTRACE_BENCH_CLI_RESULTS_H

#include "bench/cli/request.h"
#include "bench/job/outcome.h"

/* `jobs` has all the request's lines for the first column, then all for the second, and so on. */
struct results {
	FILE *out;
	const struct request *request;
	const struct job *jobs;
	const struct outcome *outcomes;
	size_t count;
	size_t printed;
	bool has_started;
};

static inline bool results_are_a_table(const struct results *results)
{
	return results->request->format == FORMAT_TEXT && request_columns(results->request) > 1;
}

/* The index of the job to run and print at this position. A table goes row by row. */
size_t results_job_at(const struct results *results, size_t position);

/* Prints the headings, unless they have been. The next two do so too. */
void print_results_start(struct results *results);

void print_result(struct results *results, size_t index);

/* Jobs that are still waiting are left out of the totals. */
void print_results_end(struct results *results);

/* Gives false, after saying why, if they cannot be written. */
bool flush_results(const struct results *results);

#endif
