/* What diag-bench has been asked to do, from its command line and from a file of lines. */
#ifndef DIAGTRACE_BENCH_CLI_REQUEST_H
#define DIAGTRACE_BENCH_CLI_REQUEST_H

#include "bench/base/problem.h"
#include "bench/job/job.h"
#include "view/view.h"

#define EXIT_USAGE 2
#define EXIT_NOTHING_VERIFIED 3

struct request {
	struct job *lines;
	size_t line_count;
	const char **libraries; /* from --lib; with none, each line keeps its own */
	size_t library_count;
	int64_t *thread_counts; /* likewise, from --threads */
	size_t thread_count_count;
	const char *file;
	enum format format;
	struct problem dropped; /* a warning, if a repeated flag replaced a value */
	bool emit_c;
	bool replays_all;
	bool has_bad_lines; /* each has been reported and left out */
	/* These are 0 unless `lines` is a sample. */
	size_t sampled_from;	 /* the lines of the file */
	size_t projected_lines;	 /* those not replayed that the sample stands for */
	size_t unsampled_nested; /* the nested ones not replayed */
};

/* A comparison has a column for each thread count of each library. */
static inline size_t request_columns(const struct request *request)
{
	return (request->library_count ?: 1) * (request->thread_count_count ?: 1);
}

/* These two give NULL and 0 if the command line left the choice to each line. */
static inline const char *column_library(const struct request *request, size_t column)
{
	return request->library_count
		       ? request->libraries[column / (request->thread_count_count ?: 1)]
		       : NULL;
}

static inline int64_t column_threads(const struct request *request, size_t column)
{
	return request->thread_count_count
		       ? request->thread_counts[column % request->thread_count_count]
		       : 0;
}

#endif
