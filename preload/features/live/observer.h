/* DIAGTRACE_LAYER: calls, bench lines and the profile as text, while the program runs. */
#ifndef DIAGTRACE_FEATURES_LIVE_OBSERVER_H
#define DIAGTRACE_FEATURES_LIVE_OBSERVER_H

#include "record/observer.h"

extern const struct observer live_observer;

/* Takes bits of enum diagtrace_layer. Fails without memory. */
bool live_set_layers(unsigned layers);

#endif
