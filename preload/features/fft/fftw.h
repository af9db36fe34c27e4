/* The builtins that read the arguments of FFTW's planners. They go by the arguments' names in
 * fftw.api, and never look inside a plan. */
#ifndef DIAGTRACE_FEATURES_FFT_FFTW_H
#define DIAGTRACE_FEATURES_FFT_FFTW_H

#include "features/state/rule_value.h"

/* Gives one attribute of the transform that the call asks for. */
builtin_function fftw_requested;

/* Keeps them all with the plan that it made. */
builtin_function fftw_planned;

#endif
