#ifndef DIAGTRACE_LIBRARY_THREADS_H
#define DIAGTRACE_LIBRARY_THREADS_H

#include "record/plan.h"

/* How many threads the library would use for a call now. The layer above supplies this, and it
 * needs the critical section. */
uint32_t library_threads(const struct plan *plan);

#endif
