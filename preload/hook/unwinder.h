/* Loading an unwinder for DIAGTRACE_BACKTRACE. libunwind is never linked: it would take over the
 * exceptions of a program whose C++ comes from a library. */
#ifndef DIAGTRACE_UNWINDER_H
#define DIAGTRACE_UNWINDER_H

/* Warns if it is missing. Takes the loader's lock, so it must not run in the critical section. */
void unwinder_load(void);

#endif
