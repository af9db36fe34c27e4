/* Loading an unwinder for DIAGTRACE_BACKTRACE. libunwind is never linked: it would take over the
 * exceptions of a program whose C++ comes from a library. It is preferred to glibc's
 * backtrace, which takes over three times as long for the same stack. */
#ifndef DIAGTRACE_FEATURES_STACKS_UNWINDER_H
#define DIAGTRACE_FEATURES_STACKS_UNWINDER_H

/* Fills in return addresses, innermost first, and gives their number. */
typedef int unwind_function(void **addresses, int most);

/* Warns and gives NULL if there is none. It takes the loader's lock, so it must not run in the
 * critical section. */
unwind_function *unwinder_load(void);

#endif
