/* Finding the rank that the others wait for. A trace has a communicator's size but not its members,
 * so a wait counts against a rank only as far as the places that both called from allow. */
#ifndef DIAGTRACE_FINDINGS_LATE_RANK_H
#define DIAGTRACE_FINDINGS_LATE_RANK_H

#include "findings/rank_waits.h"

struct late_rank {
	const struct rank_time *rank;
	/* The median of the others, since one that only hands out work waits all the time in a
	 * healthy job. */
	const struct rank_time *usual;
	uint64_t cost_ns; /* what the usual rank waited for it, beyond its own waits */
	size_t waiters;	  /* the ranks that waited at least half as much */
	/* Where they waited longest beyond what the late rank did, and their mean time there. */
	const struct wait_place *place;
	double place_ns;
};

/* The costliest one, or a `cost_ns` of 0. It needs two ranks or more, and reorders them. */
struct late_rank late_rank_of(struct rank_waits *waits);

#endif
