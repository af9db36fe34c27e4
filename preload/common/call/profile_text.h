/* A profile as an indented table. */
#ifndef DIAGTRACE_COMMON_CALL_PROFILE_TEXT_H
#define DIAGTRACE_COMMON_CALL_PROFILE_TEXT_H

#include "common/base/text_style.h"
#include "common/call/profile_tree.h"

#include <stdio.h>

/* More columns, before the names. A row that sums several nodes comes as a node of no tree. */
struct profile_columns {
	void (*print_headings)(FILE *out);
	void (*print_cells)(FILE *out, const void *context, const struct profile_node *node);
	const void *context;
};

/* All zeros shows every row, with percentages of the table's own total. */
struct profile_layout {
	uint64_t run_ns;  /* what percentages are of, if not 0; the heading says which */
	size_t row_limit; /* about so many of the costliest nodes are shown */
	/* If not 0, no cheaper node is shown, no row sums up what is left out, and `row_limit` is
	 * exact. */
	uint64_t least_ns;
	const struct profile_columns *columns;
};

/* Says whether it left any rows out. */
bool print_profile_table(FILE *out, const struct profile_tree *tree, struct profile_layout layout,
			 const struct text_style *style);

#endif
