/* A trace's note that a call's operands were saved. */
#ifndef DIAGTRACE_INPUT_TRACE_OPERANDS_H
#define DIAGTRACE_INPUT_TRACE_OPERANDS_H

#include "input/trace/trace.h"

/* NULL if the record is unsound. */
const struct operand_file *read_operand_file(struct trace *trace, const struct function *function,
					     struct byte_reader *in);

#endif
