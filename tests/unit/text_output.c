#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "seeded.h"

static void expect_printed(void (*print)(FILE *, const char *), const char *text,
			   const char *expected)
{
	char printed[256] = "";
	FILE *out = fmemopen(printed, sizeof(printed), "w");

	print(out, text);
	fclose(out);
	cr_expect_str_eq(printed, expected);
}

Test(text_output, a_real_reads_back_exactly)
{
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		union {
			uint64_t bits;
			double wide;
			float narrow;
		} number = {random_word(&seed)};

		CHECK(isnan(number.wide) ||
			      strtod(real_text(number.wide, false).text, NULL) == number.wide,
		      "%a", number.wide);
		CHECK(isnan(number.narrow) ||
			      strtof(real_text(number.narrow, true).text, NULL) == number.narrow,
		      "%a", number.narrow);
	}
}

Test(text_output, a_real_has_no_needless_digits)
{
	cr_expect_str_eq(real_text(0.1, false).text, "0.1");
	cr_expect_str_eq(real_text(0.1F, true).text, "0.1");
	cr_expect_str_eq(real_text(0.1 + 0.2, false).text, "0.30000000000000004");
	cr_expect_str_eq(real_text(-0.0, false).text, "-0");
	cr_expect_str_eq(real_text(-NAN, false).text, "nan");
}

Test(text_output, a_duration_has_three_digits_even_where_it_rounds_up)
{
	cr_expect_str_eq(duration_text(999).text, "999ns");
	cr_expect_str_eq(duration_text(1000).text, "1.00us");
	cr_expect_str_eq(duration_text(9996).text, "10.0us");
	cr_expect_str_eq(duration_text(99960).text, "100us");
	cr_expect_str_eq(duration_text(999600).text, "1.00ms");
	cr_expect_str_eq(duration_text(11200000).text, "11.2ms");
	cr_expect_str_eq(duration_text(86400000000000).text, "86400s");
}

Test(text_output, plain_text_keeps_letters_and_escapes_the_rest)
{
	expect_printed(print_plain, "caf\xc3\xa9 \xf0\x9f\x99\x82", "caf\xc3\xa9 \xf0\x9f\x99\x82");
	expect_printed(print_plain, "\033[2J\n\x7f", "\\x1b[2J\\x0a\\x7f");
	expect_printed(print_plain, "\xc2\x9b", "\\xc2\\x9b");
	expect_printed(print_plain, "\xe2\x80\xae", "\\xe2\\x80\\xae");
	expect_printed(print_plain, "overlong \xc0\xaf", "overlong \\xc0\\xaf");
	expect_printed(print_plain, "surrogate \xed\xa0\x80", "surrogate \\xed\\xa0\\x80");
	expect_printed(print_plain, "cut \xe2\x82", "cut \\xe2\\x82");
}

Test(text_output, a_csv_cell_is_quoted_and_is_never_a_formula)
{
	expect_printed(print_csv_cell, "m=1 n=2", "m=1 n=2");
	expect_printed(print_csv_cell, "a,\"b\"", "\"a,\"\"b\"\"\"");
	expect_printed(print_csv_cell, "=1+1", "'=1+1");
	expect_printed(print_csv_cell, " @SUM(1,2)", "\"' @SUM(1,2)\"");
	expect_printed(print_csv_cell, "\t=1\r\n", "\\x09=1\\x0d\\x0a");
}

Test(text_output, json_has_no_raw_control_or_stray_byte)
{
	expect_printed(print_json_safely, "[\"\xc3\xa9\x7f\xc2\x9b\xe2\x80\xae\xff\"]",
		       "[\"\xc3\xa9\\u007f\\u009b\\u202e\\ufffd\"]");
}

/* Has a shell print words back, each followed by a zero byte. */
static void expect_round_trip(const char *shell, bool any_byte)
{
	static const char printable[] = "ab '\"\\$`!*?[]{}()<>|&;#~=%-";
	static char expected[1 << 14];
	static char echoed[sizeof(expected)];
	char script_path[] = "/tmp/diagtrace-quoting.XXXXXX";
	FILE *script = fdopen(mkstemp(script_path), "w");
	uint64_t seed = 4;
	size_t size = 0;

	cr_assert(script);
	for (int i = 0; i < 1000; i++) {
		const char *word = expected + size;

		for (uint64_t left = random_below(&seed, 10); left > 0; left--)
			expected[size++] =
				any_byte && random_below(&seed, 3) == 0
					? (char)(1 + random_below(&seed, 255))
					: printable[random_below(&seed, sizeof(printable) - 1)];
		expected[size++] = '\0';
		fputs("printf '%s\\0' ", script);
		print_shell_word(script, word);
		fputc('\n', script);
	}
	fclose(script);

	char command[64];

	snprintf(command, sizeof(command), "LC_ALL=C %s %s", shell, script_path);
	FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the shell is the judge */
	size_t echoed_size = fread(echoed, 1, sizeof(echoed), output);
	int status = pclose(output);

	unlink(script_path);
	cr_assert(status == 0 && echoed_size == size && memcmp(echoed, expected, size) == 0);
}

Test(text_output, printable_words_come_back_from_sh)
{
	expect_round_trip("sh", false);
}

Test(text_output, any_bytes_come_back_from_bash)
{
	expect_round_trip("bash", true);
}
