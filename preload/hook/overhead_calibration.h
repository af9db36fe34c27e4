/* Measuring what a recorded call costs on this machine, by tracing a function that does nothing. */
#ifndef DIAGTRACE_HOOK_OVERHEAD_CALIBRATION_H
#define DIAGTRACE_HOOK_OVERHEAD_CALIBRATION_H

#include "record/hook.h"

/* Needs the critical section, and a hook that no library uses. The calls go to a scratch buffer;
 * only the measured costs reach the trace, as facts. */
void calibrate_overhead(struct hook *spare);

/* The same for a call through a patch. Only the first call does anything. */
void calibrate_patched_overhead(struct hook *spare);

#endif
