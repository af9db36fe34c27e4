/* Adding to the trace of a process that has ended. */
#ifndef DIAGTRACE_SAMPLING_FINISHED_TRACE_H
#define DIAGTRACE_SAMPLING_FINISHED_TRACE_H

#include "input/trace/run_files.h"
#include "input/trace/trace.h"

/* Whether the file is as the preload left it, and its process can no longer write to it. */
bool is_finished_trace(const struct listed_trace *file);

/* Opens a finished trace for writing, with its definitions read. Gives NULL for any other, and for
 * one that is damaged. */
struct trace *finished_trace_open(const struct listed_trace *file);

/* Adds the chunks if there is room for them, and stores the header as it is in `trace`. */
void finished_trace_append(const struct trace *trace, const char *chunks, size_t size);

#endif
