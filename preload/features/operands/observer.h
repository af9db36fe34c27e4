/* DIAGTRACE_CAPTURE and DIAGTRACE_CHECK: saving a call's operands, and searching them for NaN. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_OBSERVER_H
#define DIAGTRACE_FEATURES_OPERANDS_OBSERVER_H

#include "record/observer.h"

extern const struct observer operands_observer;

#endif
