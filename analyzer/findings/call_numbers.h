/* The place of each finding's example among all the calls to its function in its process. */
#ifndef DIAGTRACE_FINDINGS_CALL_NUMBERS_H
#define DIAGTRACE_FINDINGS_CALL_NUMBERS_H

#include "findings/finding.h"
#include "input/inputs.h"

/* Threads are read one after another, so this takes a second reading of the processes concerned. */
void number_calls(struct finding_list *list, const struct inputs *traces);

#endif
