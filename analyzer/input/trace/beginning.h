/* Reading a trace only as far as some moment. */
#ifndef DIAGTRACE_INPUT_TRACE_BEGINNING_H
#define DIAGTRACE_INPUT_TRACE_BEGINNING_H

#include "input/trace/trace.h"

/* Gives every call that starts no later than `ns`, and some later ones. Only their functions,
 * processes, counts and starts are sure to be right, and the threads of totals. The trace must have
 * been read whole before. */
void trace_read_beginning(const struct trace *trace, uint64_t ns, call_sink *sink, void *context);

#endif
