/* What DIAGTRACE_CHECK=nan found in a call, as text and as JSON. */
#ifndef DIAGTRACE_FINDINGS_NAN_TEXT_H
#define DIAGTRACE_FINDINGS_NAN_TEXT_H

#include "base/json.h"

/* In the message of a failure, the NaN or Inf that caused it follows these words. */
#define NAN_IS_THE_CAUSE "; the cause is "

const char *nan_state_name(const struct nan_report *nan);
const char *nan_kind_name(const struct nan_report *nan);

/* As in " at row 0, column 7 of 200x20 (row-major, counting from 0)", or nothing for a scalar. It
 * counts as the language of the call's line does. */
void print_nan_place(FILE *out, const struct call *call);

/* As in "NaN in a", followed by the place. The argument's name is not escaped. */
void print_nan(FILE *out, const struct call *call);

/* NULL if nothing was found. It always counts from 0. */
cJSON *nan_json(const struct call *call);

#endif
