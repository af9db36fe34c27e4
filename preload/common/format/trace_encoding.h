/* How numbers become bytes in a trace, and back. */
#ifndef DIAGTRACE_COMMON_FORMAT_TRACE_ENCODING_H
#define DIAGTRACE_COMMON_FORMAT_TRACE_ENCODING_H

#include "common/base/hash.h"
#include "common/format/trace_format.h"

#include <stdbool.h>
#include <string.h>

#define VARINT_MAX_SIZE 10

static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
	while (value >= 0x80) {
		*out++ = (uint8_t)(value | 0x80);
		value >>= 7;
	}
	*out++ = (uint8_t)value;
	return out;
}

/* Reading past the end gives zeros and sets `overrun`, so a record needs one check, at its end. */
struct byte_reader {
	const uint8_t *next;
	const uint8_t *end;
	bool overrun;
};

static inline uint64_t varint_get(struct byte_reader *in)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64 && in->next < in->end; shift += 7) {
		uint8_t byte = *in->next++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->overrun = true;
	return 0;
}

/* The bytes that follow a varint length. */
static inline struct byte_reader bytes_get(struct byte_reader *in)
{
	uint64_t length = varint_get(in);
	if (length > (uint64_t)(in->end - in->next)) {
		in->overrun = true;
		length = 0;
	}
	in->next += length;
	return (struct byte_reader){in->next - length, in->next, false};
}

/* Values are stored as words that make short varints: integers zigzagged, and reals with their
 * bytes reversed, because a round number's mantissa ends in zeros. */
static inline uint64_t word_from_signed(int64_t value)
{
	return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t signed_from_word(uint64_t word)
{
	return (int64_t)((word >> 1) ^ (0 - (word & 1)));
}

static inline uint64_t word_from_letter(uint8_t letter)
{
	return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

static inline uint64_t word_from_f32(const void *value)
{
	uint32_t bits;
	memcpy(&bits, value, sizeof bits);
	return __builtin_bswap32(bits);
}

static inline uint64_t word_from_f64(const void *value)
{
	uint64_t bits;
	memcpy(&bits, value, sizeof bits);
	return __builtin_bswap64(bits);
}

static inline float f32_from_word(uint64_t word)
{
	uint32_t bits = __builtin_bswap32((uint32_t)word);
	float value;
	memcpy(&value, &bits, sizeof value);
	return value;
}

static inline double f64_from_word(uint64_t word)
{
	uint64_t bits = __builtin_bswap64(word);
	double value;
	memcpy(&value, &bits, sizeof value);
	return value;
}

uint32_t trace_chunk_header_checksum(const struct trace_chunk *chunk);
/* The value of a chunk's `seal` for these records. */
uint64_t trace_seal(const uint8_t *records, uint32_t length);

#endif
