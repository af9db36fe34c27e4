/* What the logs of cuBLAS and cuSOLVER share: every argument in order, under the name that the
 * library's source gives it, which is not always the header's. */
#ifndef DIAGTRACE_INPUT_LOG_NVIDIA_ARGUMENTS_H
#define DIAGTRACE_INPUT_LOG_NVIDIA_ARGUMENTS_H

#include "input/log/parse/named_call.h"

/* The input of that name, or else the one at that position if no argument has the name; or NULL. */
const struct field *logged_argument(const struct call_draft *draft, struct span name,
				    unsigned position);

/* Says whether a record that may have lost its end still has every size, type and option. */
bool has_all_it_needs(const struct call_draft *draft);

/* For a function that the catalog lacks. Fails if the name is not a function's. */
bool start_unknown_function(struct named_call *call, struct log *log, struct span name,
			    const char *family);

/* Leaves out addresses. */
void add_unknown_argument(struct named_call *call, struct span name, struct span value);

/* A function that only manages the library's state is kept without arguments, and gets no bench
 * line. */
const struct call_draft *finish_unknown_function(struct named_call *call);

#endif
