/* The facts that say what recording a call costs, at the least, in whole nanoseconds. */
#ifndef DIAGTRACE_COMMON_FORMAT_OVERHEAD_H
#define DIAGTRACE_COMMON_FORMAT_OVERHEAD_H

#define OWN_COST_SECTION "run"
#define OWN_COST_WHOLE "call_cost_ns"	      /* what the call's callers see */
#define OWN_COST_INSIDE "call_cost_inside_ns" /* what shows in the call's own time */

#endif
