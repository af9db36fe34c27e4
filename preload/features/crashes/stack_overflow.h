/* Noting that a thread ran off the end of its stack inside a traced call. */
#ifndef DIAGTRACE_FEATURES_CRASHES_STACK_OVERFLOW_H
#define DIAGTRACE_FEATURES_CRASHES_STACK_OVERFLOW_H

/* The observer's slot. It is set in each thread that is watched. */
extern unsigned crashes_slot;

/* Watches this thread if it has little stack left below `position`. A program
 * with ample stacks thus gets no handler. */
void watch_stack_if_short(const void *position);

#endif
