/* The facts that say how a process used its libraries' threads. A missing one is 0. */
#ifndef DIAGTRACE_COMMON_FORMAT_THREAD_USE_H
#define DIAGTRACE_COMMON_FORMAT_THREAD_USE_H

#define THREAD_USE_SECTION "thread_use"
#define THREAD_USE_WORKERS "workers"
#define THREAD_USE_AWAKE "workers_awake_ns"
#define THREAD_USE_CALLS "threaded_calls"
#define THREAD_USE_THROTTLED "throttled_percent" /* of the periods of the CPU quota */

#endif
