/* The line of the user's script that makes each level-1 call. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_OBSERVER_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_OBSERVER_H

#include "record/observer.h"

extern const struct observer source_lines_observer;

#endif
