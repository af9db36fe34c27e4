/* Proof that calls took the tracer's fast path, which is in assembly and leaves no mark in a trace.
 */
#ifndef DIAGTRACE_TEST_FAST_CALLS_H
#define DIAGTRACE_TEST_FAST_CALLS_H

#include "harness.h"

/* Only x86-64 has a fast path, and only if its time stamp counter is invariant. */
bool platform_has_fast_path(void);

/* Traces the command, and counts the calls whose entry and return were both recorded by the fast
 * path. The trace is thrown away. The command must not preload anything or block SIGTRAP. */
size_t count_fast_calls(struct command command);

/* Fails if the platform has a fast path and fewer than `least` calls take it. The tracer sends
 * some calls to C as time passes, so on a slow machine fewer do: leave a wide margin. */
void assert_takes_fast_path(struct command command, size_t least);

#endif
