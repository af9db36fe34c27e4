/* What came of a job: its state, its times and what --verify found. */
#ifndef DIAGTRACE_BENCH_JOB_OUTCOME_H
#define DIAGTRACE_BENCH_JOB_OUTCOME_H

#include "bench/base/problem.h"
#include "common/call/call_draft.h"

enum verdict_kind {
	VERDICT_NOT_VERIFIED,
	VERDICT_PASSED,
	VERDICT_WRONG,
};

struct verdict {
	enum verdict_kind kind;
	char text[384];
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

#endif
