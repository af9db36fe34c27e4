/* Facts about the libraries and the interpreter in the process, for the system report. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_OBSERVER_H
#define DIAGTRACE_FEATURES_SYSINFO_OBSERVER_H

#include "record/observer.h"

extern const struct observer sysinfo_observer;

#endif
