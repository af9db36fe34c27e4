/* One line to run, and what came of it. */
#ifndef DIAGTRACE_BENCH_JOB_H
#define DIAGTRACE_BENCH_JOB_H

#include "bench/base/problem.h"
#include "bench/base/verdict.h"
#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

/* A line's own options, over those of the command. */
struct job_options {
	const char *library;
	const char *reference; /* for --verify; NULL is the system's */
	const char *data;
	int64_t iterations; /* 0 for as many as `budget_ns` allows */
	int64_t warmups;
	int64_t threads; /* 0 leaves the library's choice */
	int64_t seed;
	uint64_t budget_ns;
	double timeout_s; /* for all of the job: loading, preparing, timing and checking */
	bool guarded;
	bool verify;
};

struct job {
	struct call_draft line;
	struct job_options options;
	struct bench_totals traced; /* from the line's comment */
	uint64_t line_number;
};

enum job_state {
	JOB_WAITING,
	JOB_RAN,
	JOB_FAILED,  /* the library rejected the call, or reported a failure */
	JOB_REFUSED, /* the call could not be made */
	JOB_CRASHED,
	JOB_TIMED_OUT,
};

/* It lies in memory shared with the worker, so its pointers come from share_text. */
struct outcome {
	enum job_state state;
	struct problem problem;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
	uint64_t defaulted;
	uint64_t queried;
	const char *served_by;
	const char *blas; /* beneath a LAPACK routine */
	bool is_fallback;
	struct verdict verdict;
	uint32_t checksum; /* of the output arrays */
	uint64_t iterations;
	uint64_t min_ns;
	uint64_t median_ns;
	double spread; /* from the first quartile to the third, over the median */
};

/* Makes one call, and gives JOB_RAN if it succeeded. */
typedef enum job_state timed_call(void *context, uint64_t *ns, struct problem *problem);

/* Makes the warm-up calls and the timed ones, and sums up their times. */
enum job_state job_repeat(timed_call *time_call, void *context, const struct job_options *options,
			  struct outcome *outcome);

struct replay;

/* The replay must be freed even if this fails. */
bool job_plan(const struct job *job, struct replay *replay, struct problem *problem);

/* In this process, whose libraries have been loaded. */
void job_run(const struct job *job, struct outcome *outcome);

#endif
