/* Opening and closing trace files. */
#ifndef DIAGTRACE_INPUT_TRACE_FILE_H
#define DIAGTRACE_INPUT_TRACE_FILE_H

#include "input/trace/trace.h"

/* Reads just the header, gzipped or not, and says nothing if the file is not a trace. */
bool trace_peek(const char *path, struct trace_header *header);

/* Visits the header of each process in the file. Stops and gives false if the visitor does. */
typedef bool header_visitor(void *context, const struct trace_header *header);
bool trace_peek_each(const char *path, header_visitor *visit, void *context);

/* Gives NULL after saying why. Takes over `descriptor`; if `reopenable`, it keeps none open. */
struct trace *trace_open(const char *path, int descriptor, bool reopenable);

/* A reduced file may hold several processes. Gives the next one's trace, or NULL. If some are lost
 * to damage, says so and adds one to `losses`. */
struct trace *trace_open_next(const struct trace *previous, size_t *losses);

/* Says what is missing from a trace that has been read. */
void trace_report_losses(const struct trace *trace);

void trace_close(struct trace *trace);

#endif
