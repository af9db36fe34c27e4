/* What a GPU function needs beyond its plain arguments: handles, derived values, scalars that may
 * be on the device, the state that those depend on, and device time. */
#ifndef DIAGTRACE_FEATURES_GPU_OBSERVER_H
#define DIAGTRACE_FEATURES_GPU_OBSERVER_H

#include "record/observer.h"

extern const struct observer gpu_observer;

#endif
