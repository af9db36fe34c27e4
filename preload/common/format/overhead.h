/* The facts that give the least overhead of recording one call, in whole nanoseconds. */
#ifndef DIAGTRACE_COMMON_FORMAT_OVERHEAD_H
#define DIAGTRACE_COMMON_FORMAT_OVERHEAD_H

#define OVERHEAD_SECTION "run"
#define OVERHEAD_WHOLE "call_cost_ns"	      /* what the call's callers see */
#define OVERHEAD_INSIDE "call_cost_inside_ns" /* what shows in the call's own time */

/* The same for a call that comes through a patch. */
#define OVERHEAD_PATCHED_WHOLE "call_cost_patched_ns"
#define OVERHEAD_PATCHED_INSIDE "call_cost_patched_inside_ns"

#endif
