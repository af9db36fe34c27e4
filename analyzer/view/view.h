/* What all views share. A view reads the inputs once and prints one command's results. */
#ifndef DIAGTRACE_VIEW_VIEW_H
#define DIAGTRACE_VIEW_VIEW_H

#include "common/base/memstream.h"
#include "common/base/text_style.h"
#include "input/inputs.h"
#include "model/bench_list.h"
#include "model/profile.h"

#include <inttypes.h>
#include <stdio.h>

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
};

struct view {
	FILE *out;
	enum format format;
	struct text_style style;
	struct selection selection;
	enum grouping grouping;
	enum bench_target target;
	size_t top; /* --top, or 0 for the view's default */
	bool flat;
	bool has_buckets;
	bool shows_all;
	bool redacts;
	bool has_failed;     /* set by a view whose check did not pass */
	bool has_no_results; /* set, after saying why, by a view that cannot show its inputs */
};

/* Whether to shorten the output for a reader: collapse recursion, merge shapes that differ only in
 * real arguments, and limit the rows. JSON and CSV are always complete. */
static inline bool view_collapses(const struct view *view)
{
	return view->format == FORMAT_TEXT && !view->shows_all;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
