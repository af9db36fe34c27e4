/* Fast decoding of the varints in call records. These give what varint_get would, but avoid
 * branching on a number's length, which a processor cannot predict. */
#ifndef DIAGTRACE_COMMON_FORMAT_TRACE_NUMBERS_H
#define DIAGTRACE_COMMON_FORMAT_TRACE_NUMBERS_H

#include "common/format/trace_encoding.h"

/* Two bytes must be there to read. Gives false, and takes nothing, if the number is longer. */
static inline bool two_byte_varint_get(const uint8_t **next, uint64_t *value)
{
	uint64_t first = (*next)[0];
	uint64_t goes_on = first >> 7;
	uint64_t second = (*next)[1] & -goes_on;
	if (__builtin_expect(second >= 0x80, false))
		return false;
	*next += 1 + goes_on;
	*value = (first & 0x7f) | second << 7;
	return true;
}

/* For numbers that seldom take more than two bytes. */
static inline uint64_t short_varint_get(struct byte_reader *in)
{
	uint64_t value;
	if (__builtin_expect(in->end - in->next >= 2, true) &&
	    two_byte_varint_get(&in->next, &value))
		return value;
	return varint_get(in);
}

static inline uint64_t pack_seven_bit_groups(uint64_t bytes)
{
	bytes = (bytes & 0x007f007f007f007fU) | (bytes & 0x7f007f007f007f00U) >> 1;
	bytes = (bytes & 0x00003fff00003fffU) | (bytes & 0x3fff00003fff0000U) >> 2;
	return (bytes & 0x000000000fffffffU) | (bytes & 0x0fffffff00000000U) >> 4;
}

/* For a word, which is mostly a small integer or else a real number with all its digits. */
static inline uint64_t word_get(struct byte_reader *in)
{
	uint64_t value;
	uint64_t bytes;
	if (__builtin_expect(in->end - in->next < VARINT_MAX_SIZE, false))
		return varint_get(in);
	if (two_byte_varint_get(&in->next, &value))
		return value;
	memcpy(&bytes, in->next, sizeof bytes);
	uint64_t last_bytes = ~bytes & 0x8080808080808080U;
	if (last_bytes) {
		in->next += __builtin_ctzll(last_bytes) / 8 + 1;
		return pack_seven_bit_groups(bytes & (last_bytes ^ (last_bytes - 1)));
	}
	const uint8_t *rest = in->next + sizeof bytes;
	if (!two_byte_varint_get(&rest, &value))
		return varint_get(in);
	in->next = rest;
	return pack_seven_bit_groups(bytes) | value << 56;
}

/* Reads a mask of the words that changed, and then their new values. Gives false for a bad
 * record. */
static inline bool changes_get(struct byte_reader *in, uint64_t *words, unsigned count)
{
	/* A mask nearly always takes one byte, so this branch is predicted. */
	bool is_one_byte = in->next < in->end && *in->next < 0x80;
	uint64_t changed = is_one_byte ? *in->next++ : short_varint_get(in);
	if (changed >> count)
		return false;
	for (; changed; changed &= changed - 1)
		words[__builtin_ctzll(changed)] = word_get(in);
	return !in->overrun;
}

#endif
