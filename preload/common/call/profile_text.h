/* A profile as an indented table. */
#ifndef DIAGTRACE_COMMON_CALL_PROFILE_TEXT_H
#define DIAGTRACE_COMMON_CALL_PROFILE_TEXT_H

#include "common/base/text_style.h"
#include "common/call/profile_tree.h"

#include <stdio.h>

/* Shows about `row_limit` of the costliest nodes, or all if it is 0, and says whether it left any
 * out. */
bool print_profile_table(FILE *out, const struct profile_tree *tree, size_t row_limit,
			 const struct text_style *style);

/* More columns, before the names. A row that sums several nodes comes as a node of no tree. */
struct profile_columns {
	void (*print_headings)(FILE *out);
	void (*print_cells)(FILE *out, const void *context, const struct profile_node *node);
	const void *context;
};

/* Percentages are of `run_ns`, or of the table's own total if that is 0. The heading says which. */
bool print_wide_profile_table(FILE *out, const struct profile_tree *tree, uint64_t run_ns,
			      size_t row_limit, const struct text_style *style,
			      const struct profile_columns *columns_or_null);

#endif
