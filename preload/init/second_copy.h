/* A process may load two copies of this library, as when a wheel's is opened under LD_PRELOAD. Both
 * would hook the same functions and catch the same signals, so the second stays out. */
#ifndef DIAGTRACE_INIT_SECOND_COPY_H
#define DIAGTRACE_INIT_SECOND_COPY_H

#include <stdbool.h>

/* If another copy was loaded first, points our exported symbols at its, and gives true. */
bool defer_to_first_copy(void);

#endif
