/* A span in a process that is already being traced. Its trace is a copy of the chunks that were
 * opened meanwhile, so threads must start new ones at each end. These need the critical section and
 * a spare stack. Those that can fail give 0 or an errno value, after saying why. */
#ifndef DIAGTRACE_WRITER_SPAN_EXCERPT_H
#define DIAGTRACE_WRITER_SPAN_EXCERPT_H

#include "runtime/span/leader.h"

int excerpt_begin(const struct span_settings *span);
void excerpt_end(void);

/* All the records must be in the file. */
int excerpt_write(void);

#endif
