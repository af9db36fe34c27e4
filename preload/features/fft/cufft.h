/* cuFFT's planners, whose arrays are all on the host. */
#ifndef DIAGTRACE_FEATURES_FFT_CUFFT_H
#define DIAGTRACE_FEATURES_FFT_CUFFT_H

#include "features/state/rule_value.h"

/* The list of lengths that the call asks for. The operand is not used. */
builtin_function cufft_lengths;

/* Keeps the call's transform in the object that is the operand. */
builtin_function cufft_planned;

#endif
