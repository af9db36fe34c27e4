/* The calls that were in flight when a process ended, or are still. */
#ifndef DIAGTRACE_FINDINGS_UNFINISHED_H
#define DIAGTRACE_FINDINGS_UNFINISHED_H

#include "findings/finding.h"
#include "input/inputs.h"

struct unfinished_detector {
	struct hash_table last_programs; /* the latest process with each pid, once one is needed */
};

void report_unfinished(struct unfinished_detector *detector, struct finding_list *list,
		       const struct inputs *inputs, const struct call *call);
void unfinished_detector_release(struct unfinished_detector *detector);

#endif
