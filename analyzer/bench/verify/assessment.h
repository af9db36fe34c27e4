/* The errors that one kind of check found: by residual, or against the reference library. */
#ifndef DIAGTRACE_BENCH_VERIFY_ASSESSMENT_H
#define DIAGTRACE_BENCH_VERIFY_ASSESSMENT_H

#include "bench/base/problem.h"

/* The worst of the errors that one kind of check found, each relative to its operand's size. */
struct assessment {
	char checked[96]; /* the results checked, each after a space */
	char worst[32];
	double error;
	double tolerance;
	struct problem obstacle; /* empty unless something could not be checked */
};

/* Notes that a result was checked, and keeps its error if that is the worst for its tolerance. */
void assessment_add(struct assessment *assessment, const char *name, double error,
		    double tolerance);

static inline bool assessment_is_wrong(const struct assessment *assessment)
{
	return assessment->error > assessment->tolerance;
}

#endif
