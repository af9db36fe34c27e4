/* What the findings about a job that is still running share. */
#ifndef DIAGTRACE_FINDINGS_RUNNING_H
#define DIAGTRACE_FINDINGS_RUNNING_H

#include "base/process.h"

/* The time from the call's start until now, and at least its length. */
uint64_t running_call_age_ns(const struct call *call);

struct rank_list {
	int32_t *ranks;
	size_t count;
};

void rank_list_add(struct rank_list *list, int32_t rank);

/* As in "rank 2" or "ranks 0,3-5". It sorts the list, and drops repeats. The caller frees the text.
 */
char *rank_list_text(struct rank_list *list);

#endif
