/* Whether the decoder may deliver a run of short calls from one site as a single call with totals.
 */
#ifndef DIAGTRACE_INPUT_TRACE_SUMMING_H
#define DIAGTRACE_INPUT_TRACE_SUMMING_H

enum summing {
	SUM_NOTHING,
	SUM_EQUAL_CALLS,     /* calls that differ only in their times */
	SUM_CALLS_OF_A_SITE, /* their numeric arguments and results may differ too */
};

/* A call that takes this long is always delivered by itself. */
#define REPEAT_LIMIT_NS 2000

#endif
