/* Turning samples of CPU time into wall time, which threads that ran together must share. */
#ifndef DIAGTRACE_SAMPLING_WALL_TIME_H
#define DIAGTRACE_SAMPLING_WALL_TIME_H

#include "sampling/perf_events.h"

/* Sets `wall_ns` in the samples that lack it. They are in order of time, those in traced calls have
 * been dropped, and each stands for `sample_ns` of CPU time. */
void share_wall_time(struct native_sample *const *samples, size_t count, uint64_t sample_ns);

#endif
