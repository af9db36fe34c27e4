/* Runs the catalog's state rules: they follow handles, plans and descriptors from call to call, and
 * give a call the values that are not among its arguments. */
#ifndef DIAGTRACE_FEATURES_STATE_OBSERVER_H
#define DIAGTRACE_FEATURES_STATE_OBSERVER_H

#include "record/observer.h"

extern const struct observer state_observer;

/* For a call that has returned. */
bool has_succeeded(const struct arg_spec *spec, const struct saved_call *saved);

#endif
