/* Each rank's part in each row of a profile. */
#ifndef DIAGTRACE_MODEL_RANK_PROFILE_H
#define DIAGTRACE_MODEL_RANK_PROFILE_H

#include "model/balance.h"
#include "model/profile.h"

struct rank_profile {
	struct balance balance;
	struct hash_table *parts; /* for each rank, by node; NULL if rows have no spreads */
	struct hash_table spreads;
	const struct thread_identity *thread; /* of the latest call */
	struct rank_load *rank;		      /* of that thread, or NULL */
};

typedef void profile_reshaper(const struct profile_tree *tree, struct profile_tree *reshaped);

/* Rows have spreads only if there are ranks to compare, and the grouping does not already give each
 * rank its own rows. */
struct rank_profile rank_profile_of(const struct inputs *inputs, enum grouping grouping);

/* Call this just after profile_add, which leaves the call's node in its consumer_data. */
void rank_profile_add(struct rank_profile *ranks, struct call *call);

/* The same ranks, with no time. */
struct rank_profile rank_profile_like(const struct rank_profile *other);

/* `tree` is that of the profile beside `ranks`, after profile_merge. */
void rank_profile_merge(struct rank_profile *ranks, struct profile_tree *tree,
			const struct rank_profile *later);

/* Call this once, after the last call. `shown` is the profile's tree, or its reshaped copy. */
void rank_profile_finish(struct rank_profile *ranks, struct profile_tree *shown,
			 profile_reshaper *reshape_or_null);

/* The spread of a node of `shown`. Its `slowest` is NULL if no rank made the call. */
struct spread rank_profile_spread(const struct rank_profile *ranks,
				  const struct profile_node *node);

void rank_profile_release(struct rank_profile *ranks);

#endif
