/* The operands of a call that does the same to each member of a batch. */
#ifndef DIAGTRACE_BENCH_HOST_BATCH_H
#define DIAGTRACE_BENCH_HOST_BATCH_H

#include "bench/host/replay.h"

/* A trace omits any value that differed among a call's groups, and a default in its place would
 * time a different call. So this fails if there are several groups and a value is missing. */
bool check_groups(const struct call_draft *draft, struct problem *problem);

/* Makes an array for each per-group argument, with the line's value repeated for every group. */
bool add_group_operands(struct replay *replay, struct invocation *invocation,
			struct problem *problem);

/* Divides an argument's operand among the members, if the catalog says so, and then sets `extent`
 * to the elements that they cover. */
bool divide_among_members(struct invocation *invocation, unsigned index, const double *numbers,
			  double *extent, struct problem *problem);

#endif
