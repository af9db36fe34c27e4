/* Numbers in a span are read as the C library reads them. */
#include <stdlib.h>

#include "common/base/span.h"
#include "seeded.h"

Test(span_numbers, decimals_are_rounded_as_strtod_rounds_them)
{
	uint64_t seed = 1;
	for (int i = 0; i < 200000; i++) {
		char text[24] = "";
		size_t length = 2 + random_below(&seed, 19);
		for (size_t at = 0; at < length; at++)
			text[at] = (char)('0' + random_below(&seed, 10));
		text[random_below(&seed, length)] = '.';
		double real;
		CHECK(span_to_real(span_of(text), &real) && real == strtod(text, NULL), "%s", text);
	}
}

Test(span_numbers, text_that_only_starts_as_a_decimal_is_refused)
{
	double real;
	cr_assert_not(span_to_real(span_of("."), &real));
	cr_assert_not(span_to_real(span_of("1.2.3"), &real));
	cr_assert_not(span_to_real(span_of("1.5us"), &real));
}
