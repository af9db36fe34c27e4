#include "features/fft/cufft.h"

#include "features/fft/attributes.h"
#include "features/fft/fftw.h"
#include "features/state/named_arguments.h"

#define MOST_DIMENSIONS 3

static bool read_lengths(const struct rule_call *call, struct dimensions *sizes)
{
	static const char names[MOST_DIMENSIONS][sizeof "nx"] = {"nx", "ny", "nz"};

	struct integer_array lengths = array_named(call, "lengths");
	int64_t rank = integer_named(call, "rank");
	while (!find_argument(call, "rank") && rank < MOST_DIMENSIONS &&
	       find_argument(call, names[rank]))
		rank++;
	if (rank < 1 || rank > MOST_DIMENSIONS)
		return false;
	sizes->count = (int)rank;
	for (int i = 0; i < rank; i++) {
		sizes->each[i].n =
			lengths.start ? array_element(lengths, i) : integer_named(call, names[i]);
		if (sizes->each[i].n < 1)
			return false;
	}
	return true;
}

struct rule_value cufft_lengths(const struct rule_call *call, int64_t operand)
{
	(void)operand;
	struct transform transform = {0};
	return read_lengths(call, &transform.sizes) ? transform_attribute(&transform, FFT_N)
						    : UNKNOWN_VALUE;
}

/* Unlike FFTW, cuFFT ignores the strides and distances unless it is given both embeddings. */
static struct rule_value layout_of(const struct rule_call *call, struct transform *transform,
				   bool is_in_place)
{
	transform->is_in_place = is_in_place;
	transform->batch.count = 0;
	if (array_named(call, "inembed").start && array_named(call, "onembed").start)
		read_advanced_layout(call, transform);
	else
		transform_make_contiguous(transform, integer_named(call, "howmany"));
	return transform_attribute(transform, FFT_LAYOUT);
}

struct rule_value cufft_planned(const struct rule_call *call, int64_t operand)
{
	struct transform transform = {.kind = (enum transform_kind)integer_named(call, "kind")};
	if (!read_lengths(call, &transform.sizes))
		return UNKNOWN_VALUE;
	keep_attribute(operand, FFT_LAYOUT, layout_of(call, &transform, false));
	keep_attribute(operand, FFT_IN_PLACE_LAYOUT, layout_of(call, &transform, true));
	for (int attribute = FFT_N; attribute <= FFT_KIND; attribute++)
		keep_attribute(operand, attribute, transform_attribute(&transform, attribute));
	return UNKNOWN_VALUE;
}
