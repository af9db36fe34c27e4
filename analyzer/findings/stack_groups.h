/* Many threads or ranks that ended in the same call give one finding, and a process that died gives
 * one error, however many of its threads were in calls. */
#ifndef DIAGTRACE_FINDINGS_STACK_GROUPS_H
#define DIAGTRACE_FINDINGS_STACK_GROUPS_H

#include "findings/finding.h"

/* The frames of each thread must be together in the list, innermost first. */
void merge_stacks(struct finding_list *list);

#endif
