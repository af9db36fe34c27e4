/* Recognising the libraries' workers among the threads that were started before dlopen loaded us.
 * Later threads are recognised in pthread_create. */
#ifndef DIAGTRACE_FEATURES_EARLIER_THREADS_OBSERVER_H
#define DIAGTRACE_FEATURES_EARLIER_THREADS_OBSERVER_H

#include "record/observer.h"

extern const struct observer earlier_threads_observer;

#endif
