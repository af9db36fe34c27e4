#include "source/code_ranges.h"

#include <criterion/criterion.h>

Test(code_ranges, the_innermost_is_found)
{
	static const struct code_range given[] = {
		{30, 40, 0, "d"}, {10, 50, 0, "a"}, {12, 14, 0, "c"}, {10, 20, 0, "b"},
		{60, 70, 0, "x"}, {60, 70, 1, "e"}, {60, 70, 1, "y"}, {45, 45, 0, "z"},
	};
	/* For every second address, from 0. */
	const char *expected = ".....bcbbbaaaaadddddaaaaa.....eeeee..";
	struct code_ranges ranges = {0};

	cr_assert_null(code_ranges_find(&ranges, 0));
	for (size_t i = 0; i < sizeof given / sizeof *given; i++)
		code_ranges_add(&ranges, given[i]);
	for (uint64_t i = 0; expected[i]; i++) {
		const char *found = code_ranges_find(&ranges, 2 * i);

		cr_expect_eq(found ? *found : '.', expected[i], "at %d", (int)(2 * i));
	}
}
