/* The parts of the profile view that the report shares. */
#ifndef DIAGTRACE_VIEW_PROFILE_H
#define DIAGTRACE_VIEW_PROFILE_H

#include "view/view.h"

/* Says whether rows were left out. */
bool print_profile_text(const struct view *view, const struct profile *profile,
			const struct inputs *inputs, size_t row_limit);

/* The members of a JSON object, without its braces. */
void print_profile_members(FILE *out, const struct profile *profile, const struct inputs *inputs);

/* Visits each node before its children. */
void visit_profile(const struct profile_node *parent, FILE *out,
		   void (*visit)(FILE *out, const struct profile_node *node));

void print_path_cell(FILE *out, const struct profile_node *node);

/* Calls, total and self, each after a comma. */
void print_count_cells(FILE *out, const struct profile_node *node);

#endif
