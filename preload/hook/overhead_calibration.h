/* Measuring what a recorded call costs on this machine, by tracing a function that does nothing. */
#ifndef DIAGTRACE_HOOK_OVERHEAD_CALIBRATION_H
#define DIAGTRACE_HOOK_OVERHEAD_CALIBRATION_H

#include "record/hook.h"

/* It needs the critical section, and a hook that no library has. Nothing but its facts reaches the
 * trace. */
void calibrate_overhead(struct hook *spare);

#endif
