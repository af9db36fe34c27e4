/* Samples the matrices of the program's own calls, to find those that are factored again, inverted
 * and then multiplied, or multiplied by one vector at a time. */
#ifndef DIAGTRACE_FEATURES_MATRICES_OBSERVER_H
#define DIAGTRACE_FEATURES_MATRICES_OBSERVER_H

#include "record/observer.h"

extern const struct observer matrices_observer;

#endif
