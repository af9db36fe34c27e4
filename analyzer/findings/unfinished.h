/* The calls that were in flight when a process ended, or are still. */
#ifndef DIAGTRACE_FINDINGS_UNFINISHED_H
#define DIAGTRACE_FINDINGS_UNFINISHED_H

#include "input/inputs.h"
#include "findings/finding.h"

struct unfinished_watch {
	struct hash_table last_programs; /* the latest process with each pid, once one is needed */
};

void report_unfinished(struct unfinished_watch *watch, struct finding_list *list,
		       const struct inputs *inputs, const struct call *call);
void unfinished_watch_release(struct unfinished_watch *watch);

#endif
