/* Telling a call that lost its core to another thread from one that had much to do. */
#ifndef DIAGTRACE_MODEL_OUTLIERS_H
#define DIAGTRACE_MODEL_OUTLIERS_H

#include "common/call/call.h"

#define SHORTEST_OUTLIER_NS 2000000

/* Whether waiting for a core can explain `ns` in this call. */
bool may_have_been_preempted(const struct call *call, uint64_t ns);

/* Whether its function was the first of its library to be called. A library sets itself up then. */
bool is_first_of_its_library(const struct call *call);

/* Calls with the same arguments, the longest of which may have been pre-empted. */
struct equal_calls {
	const struct routine *routine;
	const uint64_t *inputs;
	uint64_t calls;
	uint64_t total_ns;
	uint64_t max_ns;
	bool longest_was_first;
};

bool longest_is_outlier(const struct equal_calls *shape);

#endif
