/* Numbering each finding's example among its process's calls to that function, as in dgemm@3. */
#ifndef DIAGTRACE_FINDINGS_CALL_NUMBERS_H
#define DIAGTRACE_FINDINGS_CALL_NUMBERS_H

#include "findings/finding.h"
#include "input/inputs.h"

/* The first pass sees one thread at a time, and cannot know how many calls other threads had made
 * by then. So this reads the traces of the processes concerned again. */
void number_calls(struct finding_list *list, const struct inputs *inputs);

#endif
