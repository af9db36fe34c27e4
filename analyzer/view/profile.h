/* The profile view, and the parts of it that the report shares. */
#ifndef DIAGTRACE_VIEW_PROFILE_H
#define DIAGTRACE_VIEW_PROFILE_H

#include "model/rank_profile.h"
#include "view/cell.h"
#include "view/view.h"

void view_profile(struct view *view, struct inputs *inputs);

struct shown_profile {
	struct profile profile;
	struct rank_profile ranks;
	struct profile_tree reshaped;	 /* flattened, or with recursion collapsed */
	const struct profile_tree *tree; /* the one to show: `profile.tree`, or `reshaped` */
};

struct shown_profile shown_profile_of(struct view *view, const struct inputs *inputs);

/* A call_sink. It uses each call's `consumer_data`, so no other sink of that reading may. */
void shown_profile_add(void *context, struct call *call);

void shown_profile_finish(struct shown_profile *shown, const struct view *view);
void shown_profile_release(struct shown_profile *shown);

/* The time that percentages are relative to: the wall time, multiplied by the number of ranks. It
 * is 0 if that would mislead, because the rows add up threads that may overlap or include a log. */
uint64_t profile_run_ns(const struct profile *profile, const struct balance *balance,
			const struct inputs *inputs);

/* How many calls were traced, and their time. */
void print_profile_summary(FILE *out, const struct shown_profile *shown,
			   const struct inputs *inputs);

/* Gives true if rows were left out. */
bool print_profile_text(const struct view *view, const struct shown_profile *shown,
			const struct inputs *inputs, size_t row_limit);

/* The members of a JSON object, without its braces. */
void print_profile_members(FILE *out, const struct shown_profile *shown,
			   const struct inputs *inputs);

/* As in dgesv > dgetrf > dgemm. The caller frees it. */
char *profile_path_text(const struct profile_node *node);

struct cell profile_self_cell(const struct profile_node *node);

#endif
