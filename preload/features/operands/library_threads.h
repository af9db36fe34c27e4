#ifndef DIAGTRACE_FEATURES_OPERANDS_LIBRARY_THREADS_H
#define DIAGTRACE_FEATURES_OPERANDS_LIBRARY_THREADS_H

#include "record/arg_spec.h"

/* How many threads the library would use for a call now. It needs the critical section. */
uint32_t library_threads(const struct arg_spec *spec);

#endif
