#include <inttypes.h>

#include "common/format/trace_encoding.h"
#include "seeded.h"

/* The examples of the DWARF standard, section 7.6, and of the Protocol Buffers encoding guide. */
Test(trace_encoding, agrees_with_published_examples)
{
	uint8_t bytes[VARINT_MAX_SIZE];

	cr_expect(varint_put(bytes, 127) == bytes + 1 && bytes[0] == 127);
	cr_expect(varint_put(bytes, 128) == bytes + 2 && memcmp(bytes, "\x80\x01", 2) == 0);
	cr_expect(varint_put(bytes, 12857) == bytes + 2 && memcmp(bytes, "\xb9\x64", 2) == 0);
	cr_expect_eq(word_from_signed(-1), 1);
	cr_expect_eq(word_from_signed(1), 2);
	cr_expect_eq(word_from_signed(INT32_MIN), 0xffffffff);
	cr_expect_eq(word_from_signed(INT64_MIN), UINT64_MAX);
}

Test(trace_encoding, a_varint_reads_back_and_a_part_of_one_is_refused)
{
	uint64_t seed = 1;

	for (int i = 0; i < 100000; i++) {
		uint64_t value = random_word(&seed) >> i % 64;
		uint8_t bytes[VARINT_MAX_SIZE];
		const uint8_t *end = varint_put(bytes, value);
		struct byte_reader whole = {bytes, end, false};
		struct byte_reader part = {bytes, end - 1, false};

		CHECK(varint_get(&whole) == value && whole.next == end && !whole.overrun,
		      "%" PRIu64, value);
		CHECK(varint_get(&part) == 0 && part.overrun, "part of %" PRIu64, value);
	}
}

Test(trace_encoding, refuses_an_endless_varint_and_a_length_past_the_end)
{
	uint8_t bytes[2 * VARINT_MAX_SIZE] = {0};
	struct byte_reader in = {bytes, bytes + sizeof(bytes), false};

	memset(bytes, 0x80, VARINT_MAX_SIZE);
	varint_get(&in);
	cr_expect(in.overrun);

	in = (struct byte_reader){bytes, varint_put(bytes, UINT64_MAX), false};
	struct byte_reader contents = bytes_get(&in);

	cr_expect(in.overrun && contents.next == contents.end);
}

Test(trace_encoding, words_keep_every_bit)
{
	uint64_t seed = 2;

	for (int i = 0; i < 100000; i++) {
		uint64_t bits = random_word(&seed);
		uint32_t half = (uint32_t)bits;
		int64_t integer = (int64_t)bits / (INT64_C(1) << i % 63);
		union {
			double real;
			uint64_t bits;
		} wide = {f64_from_word(word_from_f64(&bits))};
		union {
			float real;
			uint32_t bits;
		} narrow = {f32_from_word(word_from_f32(&half))};

		CHECK(signed_from_word(word_from_signed(integer)) == integer, "%" PRId64, integer);
		CHECK(wide.bits == bits && narrow.bits == half, "%" PRIx64, bits);
	}
}
