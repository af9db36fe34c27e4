/* The process's CPU time, and the time that its threads spent waiting for a core. */
#ifndef DIAGTRACE_FEATURES_CPU_TIME_OBSERVER_H
#define DIAGTRACE_FEATURES_CPU_TIME_OBSERVER_H

#include "record/observer.h"

extern const struct observer cpu_time_observer;

#endif
