/* The product that rocBLAS describes when Tensile has no kernel for it, or its kernel fails. The
 * message needs no logging, so it is often all that a bug report has. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_FAILURE_H
#define DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_FAILURE_H

#include "input/log/parse/command_text.h"

#define FAILURE_MARKER "Tensile solution found"

struct failed_product {
	struct command_text command; /* for rocblas-bench; its values are not checked yet */
	char left_out[256];	     /* the keys that we do not know, with commas between */
};

/* `list` is the text after the message's opening brace. Fails if the list is truncated, or lacks a
 * value that the command needs. */
bool read_failed_product(const char *list, struct failed_product *out);

#endif
