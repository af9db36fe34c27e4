/* MKL's line for a Fourier transform, which describes its descriptor instead of its arguments. */
#ifndef DIAGTRACE_INPUT_LOG_INTEL_MKL_FFT_H
#define DIAGTRACE_INPUT_LOG_INTEL_MKL_FFT_H

#include "input/log/parse/named_call.h"

/* Reads the first item, such as dcfo12x14*60. Fails, and adds nothing, if it has another form. */
bool read_mkl_transform(struct named_call *call, struct span text);

/* Reads one of the items after it, such as input_strides:{0,14,1}. */
void read_mkl_fft_setting(struct named_call *call, struct span text);

#endif
