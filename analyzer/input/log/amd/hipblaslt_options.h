/* What hipblaslt-bench's flags mean, beyond those that each give one input. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_HIPBLASLT_OPTIONS_H
#define DIAGTRACE_INPUT_LOG_AMD_HIPBLASLT_OPTIONS_H

#include "input/log/amd/client_line.h"

option_reader read_hipblaslt_options;

/* The input that the flag is about, or NULL. */
const struct field *hipblaslt_field_of(const struct call_draft *draft, const char *flag);

/* Whether the flag says how to run or report, and not what to compute. */
bool is_hipblaslt_setting(const char *flag);

/* Gives the bias the type that the library chooses when the program has not. */
void set_default_bias_type(struct call_draft *draft);

#endif
