/* DIAGTRACE_BACKTRACE: the program's stack at each call that it makes itself. */
#ifndef DIAGTRACE_FEATURES_STACKS_OBSERVER_H
#define DIAGTRACE_FEATURES_STACKS_OBSERVER_H

#include "record/observer.h"

extern const struct observer stacks_observer;

#endif
