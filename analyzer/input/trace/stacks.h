/* The program's stacks that DIAGTRACE_BACKTRACE has kept in a trace. */
#ifndef DIAGTRACE_INPUT_TRACE_STACKS_H
#define DIAGTRACE_INPUT_TRACE_STACKS_H

#include "input/trace/trace.h"

/* Interned, or NULL if the text with that id is lost. */
const struct program_stack *trace_stack(struct trace *trace, uint64_t text_id);

#endif
