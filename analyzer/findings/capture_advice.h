/* A repeat line makes up its own operands, so it cannot show a failure that comes from the data.
 * These fixes say so, and how to save the real ones. */
#ifndef DIAGTRACE_FINDINGS_CAPTURE_ADVICE_H
#define DIAGTRACE_FINDINGS_CAPTURE_ADVICE_H

#include "findings/finding.h"
#include "input/inputs.h"

/* `items` is the value for --capture that would save this call. The caller frees the result, which
 * is NULL if there is nothing to say. */
char *capture_advice(const struct inputs *inputs, const struct call *call, const char *items);

/* How to find where a NaN came from. The caller frees it. */
char *locating_advice(const struct inputs *inputs);

/* Gives a fix to each crash that no other finding explains. The calls must have been numbered. */
void advise_capture_of_crashes(struct finding_list *list, const struct inputs *inputs);

#endif
