/* A job: one bench line to run, with its options. */
#ifndef DIAGTRACE_BENCH_JOB_JOB_H
#define DIAGTRACE_BENCH_JOB_JOB_H

#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

/* A line's options. Those on diag-bench's command line override those in a file's line. */
struct job_options {
	const char *library;
	const char *reference; /* for --verify; NULL is the system's */
	const char *data;
	int64_t iterations; /* 0 for as many as `budget_ns` allows */
	int64_t warmups;
	int64_t threads; /* 0 leaves the library's choice */
	int64_t seed;
	uint64_t budget_ns;
	uint64_t patience_ns; /* unless 0, make fewer calls rather than take longer than this */
	double timeout_s;     /* for all of the job: loading, preparing, timing and checking */
	bool guarded;
	bool verify;
};

struct job {
	struct call_draft line;
	struct job_options options;
	struct bench_totals traced; /* from the line's comment */
	uint64_t line_number;
	double weight; /* what its time is multiplied by in a total: 1, except in a sample */
};

static inline bool is_gpu_job(const struct job *job)
{
	return job->line.function->routine->is_gpu;
}

#endif
