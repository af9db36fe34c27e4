/* Finding a trace's chunks by their headers, and sorting them into its streams. */
#ifndef DIAGTRACE_TRACE_INDEX_H
#define DIAGTRACE_TRACE_INDEX_H

#include "input/trace_file.h"

void trace_index_chunks(struct trace *trace, int descriptor);

#endif
