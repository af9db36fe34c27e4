/* What is kept with a plan or a descriptor, for each execution to record. */
#ifndef DIAGTRACE_FEATURES_FFT_ATTRIBUTES_H
#define DIAGTRACE_FEATURES_FFT_ATTRIBUTES_H

#include "common/call/transform.h"
#include "features/state/rule_value.h"

/* fft.def has these numbers too, and more that only its rules use. */
enum fft_attribute {
	FFT_N,
	FFT_HOWMANY,
	FFT_KIND,
	FFT_INPLACE,
	FFT_LAYOUT,
	FFT_BACKWARD_LAYOUT,
	FFT_R2R,
	FFT_PRECISION,
	FFT_IN_PLACE_LAYOUT = FFT_R2R, /* cuFFT has no real-to-real transforms */
};

/* For FFT_N to FFT_R2R. */
struct rule_value transform_attribute(const struct transform *transform,
				      enum fft_attribute attribute);

void keep_attribute(uint64_t object, enum fft_attribute attribute, struct rule_value value);

/* A loop of one changes nothing, and its strides are often left at any value. */
static inline void add_to_batch(struct transform *transform, struct dimension loop)
{
	if (loop.n != 1)
		transform->batch.each[transform->batch.count++] = loop;
}

#endif
