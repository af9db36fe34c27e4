/* How the processes of a run, and their recording, came to an end. */
#ifndef DIAGTRACE_FINDINGS_ENDINGS_H
#define DIAGTRACE_FINDINGS_ENDINGS_H

#include "findings/finding.h"
#include "input/inputs.h"

/* Once the calls have been read. It also corrects the findings of calls that were cut off only
 * because another rank had failed. */
void report_endings(struct finding_list *list, const struct inputs *inputs);

/* What the traces lack, as a sentence for the caller to free; or NULL. */
char *missing_calls_text(const struct inputs *inputs);

#endif
