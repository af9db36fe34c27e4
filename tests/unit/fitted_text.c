/* Wrapping and clipping the report's lines. */
#include "view/fitted_text.h"

#include "common/base/memstream.h"
#include "seeded.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define CASES 300

static char *random_text(uint64_t *seed)
{
	static const char *const pieces[] = {"a",	"word",	   " ", " ",
					     "\033[1m", "\033[0m", "é", "行"};
	struct memstream text;
	FILE *out = memstream_open(&text);
	size_t kinds = 2 + random_below(seed, 7);

	for (uint64_t lines = 1 + random_below(seed, 3); lines > 0; lines--) {
		for (uint64_t count = random_below(seed, 300); count > 0; count--)
			fputs(pieces[random_below(seed, kinds)], out);
		fputc('\n', out);
	}
	return memstream_close(&text);
}

/* Fails on half a character. */
static size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (size_t width = 0; *text;) {
		if (*text == '\033') {
			text += strlen("\033[0m");
		} else if (strncmp(text, "行", strlen("行")) == 0) {
			text += strlen("行");
			width += 2;
		} else if (strncmp(text, "é", strlen("é")) == 0) {
			text += strlen("é");
			width++;
		} else {
			cr_assert_lt((unsigned char)*text, 0x80);
			width = *text++ == '\n' ? 0 : width + 1;
		}
		widest = width > widest ? width : widest;
	}
	return widest;
}

static char *keep_only(char *text, bool (*is_kept)(char))
{
	char *end = text;

	for (const char *at = text; *at; at++)
		if (is_kept(*at))
			*end++ = *at;
	*end = '\0';
	return text;
}

static bool is_not_blank(char letter)
{
	return letter != ' ' && letter != '\n';
}

static bool is_colour_or_newline(char letter)
{
	return strchr("01\n", letter) != NULL;
}

Test(fitted_text, wrapping_fits_and_loses_only_blanks)
{
	uint64_t seed = 1;

	for (int i = 0; i < CASES; i++) {
		char *text = random_text(&seed);
		struct memstream stream;

		print_wrapped(memstream_open(&stream), text, 2, 5);

		char *wrapped = memstream_close(&stream);

		cr_assert_leq(widest_line(wrapped), REPORT_COLUMNS);
		cr_assert_str_eq(keep_only(wrapped, is_not_blank), keep_only(text, is_not_blank));
		free(wrapped);
		free(text);
	}
}

Test(fitted_text, clipping_fits_and_keeps_every_line_and_change_of_colour)
{
	uint64_t seed = 2;

	for (int i = 0; i < CASES; i++) {
		char *text = random_text(&seed);
		struct memstream stream;

		print_clipped(memstream_open(&stream), text, 3);

		char *clipped = memstream_close(&stream);

		cr_assert_leq(widest_line(clipped), REPORT_COLUMNS);
		cr_assert_str_eq(keep_only(clipped, is_colour_or_newline),
				 keep_only(text, is_colour_or_newline));
		free(clipped);
		free(text);
	}
}
