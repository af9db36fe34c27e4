/* A profile as an indented table. */
#ifndef DIAGTRACE_PROFILE_TEXT_H
#define DIAGTRACE_PROFILE_TEXT_H

#include "common/profile_tree.h"
#include "common/text_style.h"

#include <stdio.h>

/* Shows about `row_limit` of the costliest nodes, or all if it is 0, and says whether it left any
 * out. */
bool print_profile_table(FILE *out, const struct profile_tree *tree, size_t row_limit,
			 const struct text_style *style);

#endif
