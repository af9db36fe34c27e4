#include "features/fft/dfti.h"

#include "features/fft/attributes.h"
#include "hook/libraries.h"

#include <string.h>

/* These agree with mkl_dfti.h. */
enum dfti_constant {
	DFTI_FORWARD_DOMAIN = 0,
	DFTI_DIMENSION = 1,
	DFTI_LENGTHS = 2,
	DFTI_PRECISION = 3,
	DFTI_NUMBER_OF_TRANSFORMS = 7,
	DFTI_COMPLEX_STORAGE = 8,
	DFTI_CONJUGATE_EVEN_STORAGE = 10,
	DFTI_PLACEMENT = 11,
	DFTI_INPUT_STRIDES = 12,
	DFTI_OUTPUT_STRIDES = 13,
	DFTI_INPUT_DISTANCE = 14,
	DFTI_OUTPUT_DISTANCE = 15,
	DFTI_REAL = 33,
	DFTI_DOUBLE = 36,
	DFTI_COMPLEX_COMPLEX = 39,
	DFTI_REAL_REAL = 42,
	DFTI_INPLACE = 43,
};

struct descriptor {
	long (*get_value)(void *descriptor, int parameter, ...);
	void *address;
};

/* 0 if MKL has no answer. An enumeration fills only the low half of the word. */
static long setting(const struct descriptor *descriptor, int parameter)
{
	long value = 0;
	return descriptor->get_value(descriptor->address, parameter, &value) == 0 ? value : 0;
}

static bool read_sizes(const struct descriptor *descriptor, struct transform *transform)
{
	long rank = setting(descriptor, DFTI_DIMENSION);
	long lengths[TRANSFORM_MOST_DIMENSIONS];
	/* Each starts with the offset of the first element. */
	long strides[TRANSFORM_SIDES][1 + TRANSFORM_MOST_DIMENSIONS];
	if (rank < 1 || rank > TRANSFORM_MOST_DIMENSIONS ||
	    descriptor->get_value(descriptor->address, DFTI_LENGTHS, lengths) != 0 ||
	    descriptor->get_value(descriptor->address, DFTI_INPUT_STRIDES, strides[0]) != 0 ||
	    descriptor->get_value(descriptor->address, DFTI_OUTPUT_STRIDES, strides[1]) != 0)
		return false;
	transform->sizes.count = (int)rank;
	for (int i = 0; i < rank; i++)
		transform->sizes.each[i] =
			(struct dimension){lengths[i], {strides[0][1 + i], strides[1][1 + i]}};
	add_to_batch(transform, (struct dimension){setting(descriptor, DFTI_NUMBER_OF_TRANSFORMS),
						   {setting(descriptor, DFTI_INPUT_DISTANCE),
						    setting(descriptor, DFTI_OUTPUT_DISTANCE)}});
	return true;
}

/* A complex transform in place ignores the settings for its output. */
static void use_input_strides(struct dimensions *dimensions)
{
	for (struct dimension *each = dimensions->each; each < dimensions->each + dimensions->count;
	     each++)
		each->strides[TRANSFORM_OUTPUT] = each->strides[TRANSFORM_INPUT];
}

/* MKL's packed formats for real transforms cannot be described by strides. */
static bool read_storage(const struct descriptor *descriptor, struct transform *transform)
{
	if (transform->kind != TRANSFORM_C2C)
		return setting(descriptor, DFTI_CONJUGATE_EVEN_STORAGE) == DFTI_COMPLEX_COMPLEX;
	transform->is_split = setting(descriptor, DFTI_COMPLEX_STORAGE) == DFTI_REAL_REAL;
	if (transform->is_in_place) {
		use_input_strides(&transform->sizes);
		use_input_strides(&transform->batch);
	}
	return true;
}

struct rule_value dfti_configured(const struct rule_call *call, int64_t operand)
{
	struct descriptor descriptor = {.address = (void *)operand};
	void *function = library_function(call->spec->module, "DftiGetValue");
	if (!function || !operand)
		return UNKNOWN_VALUE;
	memcpy(&descriptor.get_value, &function, sizeof function);
	struct transform transform = {
		.kind = setting(&descriptor, DFTI_FORWARD_DOMAIN) == DFTI_REAL ? TRANSFORM_R2C
									       : TRANSFORM_C2C,
		.is_in_place = setting(&descriptor, DFTI_PLACEMENT) == DFTI_INPLACE,
	};
	bool has_sizes = read_sizes(&descriptor, &transform);
	bool has_layout = has_sizes && read_storage(&descriptor, &transform);
	for (int attribute = FFT_N; attribute <= FFT_INPLACE; attribute++)
		keep_attribute(operand, attribute,
			       has_sizes ? transform_attribute(&transform, attribute)
					 : UNKNOWN_VALUE);
	/* The same strides may be contiguous in one direction and not in the other. */
	for (int attribute = FFT_LAYOUT; attribute <= FFT_BACKWARD_LAYOUT; attribute++) {
		keep_attribute(operand, attribute,
			       has_layout ? transform_attribute(&transform, attribute)
					  : UNKNOWN_VALUE);
		if (transform.kind == TRANSFORM_R2C)
			transform.kind = TRANSFORM_C2R;
	}
	bool is_double = setting(&descriptor, DFTI_PRECISION) == DFTI_DOUBLE;
	keep_attribute(operand, FFT_PRECISION,
		       KNOWN_VALUE(is_double ? TRANSFORM_DOUBLE : TRANSFORM_SINGLE));
	return UNKNOWN_VALUE;
}
