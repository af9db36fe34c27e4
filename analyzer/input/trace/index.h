/* Finding a trace's chunks by their headers, and sorting them into its streams. */
#ifndef DIAGTRACE_INPUT_TRACE_INDEX_H
#define DIAGTRACE_INPUT_TRACE_INDEX_H

#include "input/trace/trace.h"

void trace_index_chunks(struct trace *trace, int descriptor);

#endif
