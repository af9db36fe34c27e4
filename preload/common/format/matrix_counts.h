/* The counts in a TRACE_DEFINE_MATRIX_USE record, in their order there. They are of the sampled
 * calls of one site and size. */
#ifndef DIAGTRACE_COMMON_FORMAT_MATRIX_COUNTS_H
#define DIAGTRACE_COMMON_FORMAT_MATRIX_COUNTS_H

#define TRACE_MAX_MATRIX_USES 256

enum matrix_count {
	MATRIX_SAMPLED,

	/* The matrix matched that of an earlier call in a few elements. Some of those were then
	 * compared whole, and were either the same or changed. */
	MATRIX_ALIKE,
	MATRIX_SAME,
	MATRIX_CHANGED,

	MATRIX_INVERSES,
	MATRIX_INVERSES_MULTIPLIED, /* at least once, by the user's own code */
	MATRIX_PRODUCTS,	    /* with those inverses */
	MATRIX_PRODUCT_VECTORS,	    /* the rows or columns that they were multiplied by */

	/* The vector was in memory several products earlier, so it does not depend on them. */
	MATRIX_VECTORS_READY,
	MATRIX_VECTORS_REWRITTEN, /* it lay where expected, but was written in between */
	MATRIX_RESULTS_ADJACENT,  /* the result began where the one before it ended */

	MATRIX_COUNT_KINDS
};

#endif
