/* Finding numerical libraries and functions whose calls the trace will lack. */
#ifndef DIAGTRACE_FEATURES_BLIND_SPOTS_OBSERVER_H
#define DIAGTRACE_FEATURES_BLIND_SPOTS_OBSERVER_H

#include "record/observer.h"

extern const struct observer blind_spots_observer;

#endif
