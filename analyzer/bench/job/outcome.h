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

/* A worker writes this in shared memory, so its texts must come from share_text. */
struct outcome {
	enum job_state state;
	struct problem problem;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
	/* A bit for each input word that came from a default, or from a workspace query. */
	uint64_t defaulted;
	uint64_t queried;
	const char *served_by; /* the file that defines the function */
	const char *blas;      /* the BLAS that a LAPACK routine called */
	bool is_fallback;
	struct verdict verdict;
	uint32_t checksum; /* of the output arrays */
	uint64_t iterations;
	uint64_t min_ns;
	uint64_t median_ns;
	double spread; /* the interquartile range, divided by the median */
};

#endif
