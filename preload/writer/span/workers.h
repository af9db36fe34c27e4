/* Ending the traces of a leader's workers. A worker that is waiting for work runs none of our code,
 * and its trace would read as that of a process that still runs or, later, was killed. */
#ifndef DIAGTRACE_WRITER_SPAN_WORKERS_H
#define DIAGTRACE_WRITER_SPAN_WORKERS_H

#include <stdint.h>

/* Sets `span_end_ticks` in each trace of this run beside `path` that is still being written. */
void worker_traces_end(const char *path, uint64_t ticks);

#endif
