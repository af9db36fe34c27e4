#include "view/fitted_text.h"

#include <stdbool.h>
#include <string.h>

#define DOTS "..."

/* A character counts at its first byte. From U+1000 on it is taken to be two columns wide, as those
 * of East Asian scripts are, which errs on the side of short lines. */
static size_t columns_of_byte(unsigned char byte)
{
	return byte > 0xe0 ? 2 : (byte & 0xc0) != 0x80;
}

size_t columns_of(const char *text)
{
	size_t columns = 0;
	for (; *text; text++)
		columns += columns_of_byte((unsigned char)*text);
	return columns;
}

/* Gives the end of what fits of the line. */
static const char *end_of_columns(const char *text, size_t columns)
{
	for (size_t used = 0; *text && *text != '\n'; text++) {
		unsigned char byte = (unsigned char)*text;
		if (byte == '\033' && strchr(text, 'm')) {
			text = strchr(text, 'm');
			continue;
		}
		used += columns_of_byte(byte);
		if (used > columns)
			break;
	}
	return text;
}

static const char *print_rest(FILE *out, const char *text, const char *end)
{
	fwrite(text, 1, (size_t)(end - text), out);
	fputc('\n', out);
	return end + (*end == '\n');
}

void print_wrapped(FILE *out, const char *text, size_t indent, size_t hanging_indent)
{
	for (size_t margin = indent; *text;) {
		const char *end = end_of_columns(text, REPORT_COLUMNS - margin);
		bool is_whole = *end == '\n' || *end == '\0';
		const char *words = text + strspn(text, " ");
		const char *space = is_whole || words > end
					    ? NULL
					    : memrchr(words, ' ', (size_t)(end + 1 - words));
		fprintf(out, "%*s", (int)margin, "");
		text = print_rest(out, text, space ? space : end) + (space != NULL);
		margin = is_whole ? indent : hanging_indent;
	}
}

void print_clipped(FILE *out, const char *text, size_t indent)
{
	while (*text) {
		fprintf(out, "%*s", (int)indent, "");
		const char *end = strchrnul(text, '\n');
		if (end_of_columns(text, REPORT_COLUMNS - indent) == end) {
			text = print_rest(out, text, end);
			continue;
		}
		const char *cut = end_of_columns(text, REPORT_COLUMNS - indent - strlen(DOTS));
		fwrite(text, 1, (size_t)(cut - text), out);
		fputs(DOTS, out);
		/* The part that is cut may turn a colour off. */
		for (; (cut = memchr(cut, '\033', (size_t)(end - cut))); cut++)
			fprintf(out, "%.*s", (int)strcspn(cut, "m\n") + 1, cut);
		text = print_rest(out, end, end);
	}
}
