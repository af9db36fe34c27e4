/* The calls that were in flight when a process ended, or are still. */
#ifndef DIAGTRACE_FINDING_UNFINISHED_H
#define DIAGTRACE_FINDING_UNFINISHED_H

#include "input/inputs.h"
#include "model/finding.h"

void report_unfinished(struct finding_list *list, const struct inputs *inputs,
		       const struct call *call);

#endif
