/* The profile view, and the parts of it that the report shares. */
#ifndef DIAGTRACE_VIEW_PROFILE_H
#define DIAGTRACE_VIEW_PROFILE_H

#include "model/rank_profile.h"
#include "view/view.h"

void view_profile(struct view *view, struct inputs *inputs);

struct shown_profile {
	struct profile profile;
	struct rank_profile ranks;
	struct profile_tree reshaped;
	const struct profile_tree *tree; /* flat, folded or as it was called, as the view asks */
};

struct shown_profile shown_profile_of(struct view *view, const struct inputs *inputs);

/* A call_sink. It takes the calls' tallies. */
void shown_profile_add(void *context, struct call *call);

void shown_profile_finish(struct shown_profile *shown, const struct view *view);
void shown_profile_release(struct shown_profile *shown);

/* What a row's time is a share of: the wall time, once for each rank. It is 0 if the rows add up
 * threads that may overlap, or include a log, since their times are then no share of the run. */
uint64_t profile_run_ns(const struct profile *profile, const struct balance *balance,
			const struct inputs *inputs);

/* Says whether rows were left out. */
bool print_profile_text(const struct view *view, const struct shown_profile *shown,
			const struct inputs *inputs, size_t row_limit);

/* The members of a JSON object, without its braces. */
void print_profile_members(FILE *out, const struct shown_profile *shown,
			   const struct inputs *inputs);

/* A row for each node, before its children's. It ends with the device time and the spread. */
void print_profile_rows(FILE *out, const struct shown_profile *shown,
			void (*start_row)(FILE *out, const struct profile_node *node));

void print_path_cell(FILE *out, const struct profile_node *node);

/* Calls, total and self, each after a comma. */
void print_count_cells(FILE *out, const struct profile_node *node);

#endif
