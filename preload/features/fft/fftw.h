/* The builtins that read the arguments of FFTW's planners. They go by the arguments' names in
 * fftw.api, and never look inside a plan. */
#ifndef DIAGTRACE_FEATURES_FFT_FFTW_H
#define DIAGTRACE_FEATURES_FFT_FFTW_H

#include "common/call/transform.h"
#include "features/state/rule_value.h"

/* Gives one attribute of the transform that the call asks for. */
builtin_function fftw_requested;

/* Keeps them all with the plan that it made. */
builtin_function fftw_planned;

/* Sets the strides and the batch from the arguments of FFTW's advanced interface, which cuFFT has
 * too. The lengths must be set already. */
void read_advanced_layout(const struct rule_call *call, struct transform *transform);

#endif
