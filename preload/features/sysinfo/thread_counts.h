/* How long each library's calls ran under each of its thread counts.
 *
 * A program can change the count in many ways, so the library is asked. Asking at every call would
 * slow them all, so each thread asks at the first return after a short interval. A call longer than
 * the interval is timed exactly, and shorter ones are sampled. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_THREAD_COUNTS_H
#define DIAGTRACE_FEATURES_SYSINFO_THREAD_COUNTS_H

#include <stdint.h>

#include "features/sysinfo/library_info.h"

/* Asks the library for its count, if it can be asked, and adds the time to that count. */
void thread_counts_add(struct library_info *library, uint64_t ticks);

/* These need the critical section. */
void thread_counts_finish(void);
void thread_counts_reset(void);
void thread_counts_start_excerpt(void);
void thread_counts_write_excerpt(void);

#endif
