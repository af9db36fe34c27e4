#include "record/load_args.h"

#define FLOAT_FRACTION_BITS 23
#define HALF_FRACTION_BITS 10
#define HALF_TOP_EXPONENT 0x1f
#define EXPONENT_BIAS_GAP (127 - 15)

/* In integers, since the recorder must leave the floating-point state alone. */
static uint32_t float_bits_of_half(uint32_t half)
{
	uint32_t sign = half >> 15 << 31;
	int exponent = (int)(half >> HALF_FRACTION_BITS & HALF_TOP_EXPONENT);
	uint32_t fraction = half % (1U << HALF_FRACTION_BITS);
	if (exponent == 0 && fraction == 0)
		return sign;
	if (exponent == 0)
		for (exponent = 1; fraction >> HALF_FRACTION_BITS == 0; exponent--)
			fraction <<= 1;
	exponent = exponent == HALF_TOP_EXPONENT ? 0xff : exponent + EXPONENT_BIAS_GAP;
	return sign | (uint32_t)exponent << FLOAT_FRACTION_BITS |
	       fraction % (1U << HALF_FRACTION_BITS) << (FLOAT_FRACTION_BITS - HALF_FRACTION_BITS);
}

static size_t size_of_element(const struct step *step)
{
	if (step->element_load == LOAD_LETTER)
		return 1;
	size_t part = step->element_load == LOAD_I64 || step->element_load == LOAD_F64 ? 8 : 4;
	return step->is_complex ? 2 * part : part;
}

/* The machine is little-endian, so reading 32 bits of the group count suits both integer widths.
 * With no groups the arrays may not exist, and are not read. */
static bool load_per_group(const struct step *step, const struct saved_call *saved,
			   const char *values, uint64_t *word)
{
	const char *place = (const char *)saved + step->length_offset;
	if (step->count_is_indirect)
		place = READ_AS(const char *, place);
	int32_t groups = (uintptr_t)place < LOWEST_ADDRESS ? 0 : READ_AS(int32_t, place);
	if (groups < 1)
		return false;
	size_t size = size_of_element(step);
	for (size_t i = size; i < (size_t)groups * size; i++)
		if (values[i] != values[i - size])
			return false;
	struct step first = *step;
	first.load = step->element_load;
	return load_word(&first, saved, word);
}

bool load_rare_word(const struct step *step, const struct saved_call *saved, const char *source,
		    uint64_t *word)
{
	switch (step->load) {
	case LOAD_I8:
		*word = word_from_signed(READ_AS(int8_t, source));
		return true;
	case LOAD_I16:
		*word = word_from_signed(READ_AS(int16_t, source));
		return true;
	case LOAD_F16:
		*word = word_from_f32(&(uint32_t){float_bits_of_half(READ_AS(uint16_t, source))});
		return true;
	case LOAD_BF16:
		*word = word_from_f32(&(uint32_t){(uint32_t)READ_AS(uint16_t, source) << 16});
		return true;
	default:
		return load_per_group(step, saved, source, word);
	}
}
