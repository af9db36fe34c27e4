/* The lengths and strides on an FFT's bench line, for the host or a GPU. */
#ifndef DIAGTRACE_BENCH_JOB_TRANSFORM_LINE_H
#define DIAGTRACE_BENCH_JOB_TRANSFORM_LINE_H

#include "bench/base/problem.h"
#include "common/call/call_draft.h"
#include "common/call/transform.h"

/* Reads --n, --howmany and --layout, which must all be known. The transform must have its kind,
 * and say whether it is in place. */
bool transform_read(struct transform *transform, const struct call_draft *line,
		    struct problem *problem);

/* In reals, from the first element. Doubles cannot overflow, whatever the line says. */
struct reach {
	double below;
	double above;
};

/* `unit` is the reals that a stride of 1 steps over. */
struct reach transform_reach(const struct transform *transform, enum transform_side side,
			     int64_t unit);

#endif
