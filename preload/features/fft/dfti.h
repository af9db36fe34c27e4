/* The builtin that follows MKL's DFTI descriptors. */
#ifndef DIAGTRACE_FEATURES_FFT_DFTI_H
#define DIAGTRACE_FEATURES_FFT_DFTI_H

#include "features/state/rule_value.h"

/* Asks MKL for a descriptor's settings, and keeps them with it. The answers include the defaults,
 * and are in C's order even if Fortran made the descriptor. */
builtin_function dfti_configured;

#endif
