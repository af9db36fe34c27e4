/* Evidence of why a call crashed, for causes that its recorded arguments cannot show. */
#ifndef DIAGTRACE_FEATURES_CRASHES_OBSERVER_H
#define DIAGTRACE_FEATURES_CRASHES_OBSERVER_H

#include "record/observer.h"

extern const struct observer crashes_observer;

#endif
