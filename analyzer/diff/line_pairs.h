/* Finding the same line of the user's code in two runs. An edit between the runs moves lines, and a
 * trace has no source text, so a line is recognised by its function, its calls and its neighbours.
 */
#ifndef DIAGTRACE_DIFF_LINE_PAIRS_H
#define DIAGTRACE_DIFF_LINE_PAIRS_H

#include "model/lines.h"

/* One of the two is NULL for a line that the other run does not seem to have. */
struct line_pair {
	const struct line_totals *before;
	const struct line_totals *after;
};

/* Every line of both finished tables is in one pair. The caller frees the array. */
struct line_pair *pair_lines(const struct line_table *before, const struct line_table *after,
			     size_t *count);

#endif
