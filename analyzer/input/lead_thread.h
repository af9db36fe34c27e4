/* Finding the thread whose waits in MPI hold up its rank. Another thread may be parked in MPI for
 * the whole run while the rank works. The lead is the one that makes the most collective calls. */
#ifndef DIAGTRACE_INPUT_LEAD_THREAD_H
#define DIAGTRACE_INPUT_LEAD_THREAD_H

#include "input/trace/trace.h"

/* Sets the process's `lead_thread` and `threads_take_turns`. Read the definitions first. */
void trace_find_lead_thread(struct trace *trace);

#endif
