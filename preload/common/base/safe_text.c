#include "common/base/safe_text.h"

#include "common/base/allocate.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffdU
#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

/* Decodes UTF-8. mbrtowc would go by the locale of whichever program this runs in. */
static size_t decode(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)text;
	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	*character &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *character >= 0xd800 && *character < 0xe000;
	return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* Line separators and direction overrides rearrange a terminal's text as controls do. */
static size_t printable_length(const char *text)
{
	uint32_t c;
	size_t length = decode(text, &c);
	bool control = c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
		       (c >= 0x2066 && c <= 0x2069);
	return control ? 0 : length;
}

static size_t printable_span(const char *text, const char *except)
{
	size_t span = 0;
	for (size_t length;
	     (length = printable_length(text + span)) && !strchr(except, text[span]);)
		span += length;
	return span;
}

static void print_escaped(FILE *out, const char *text, const char *also)
{
	while (*text) {
		size_t span = printable_span(text, also);
		fwrite(text, 1, span, out);
		text += span;
		if (*text)
			fprintf(out, "\\x%02x", (uint8_t)*text++);
	}
}

void print_plain(FILE *out, const char *text)
{
	print_escaped(out, text, "");
}

void print_json_safely(FILE *out, const char *json)
{
	while (*json) {
		size_t span = printable_span(json, "");
		fwrite(json, 1, span, out);
		json += span;
		if (!*json)
			break;
		uint32_t character;
		size_t length = decode(json, &character);
		fprintf(out, "\\u%04x", length ? character : REPLACEMENT_CHARACTER);
		json += length ? length : 1;
	}
}

void print_shortened(FILE *out, const char *text, size_t limit)
{
	if (strnlen(text, limit) < limit || !text[limit]) {
		print_plain(out, text);
		return;
	}
	while (limit > 0 && (text[limit] & 0xc0) == 0x80)
		limit--;
	char *start = checked(strndup(text, limit));
	print_plain(out, start);
	fputs(" ...", out);
	free(start);
}

/* Unprintable text is written as $'...' with no quote inside, so even a shell that lacks this
 * syntax takes it as one quoted word. */
void print_shell_word(FILE *out, const char *text)
{
	if (*text && !text[strspn(text, SHELL_SAFE)]) {
		fputs(text, out);
		return;
	}
	if (text[printable_span(text, "")]) {
		fputs("$'", out);
		print_escaped(out, text, "'\\");
	} else {
		fputc('\'', out);
		for (; *text; text++)
			*text == '\'' ? fputs("'\\''", out) : fputc(*text, out);
	}
	fputc('\'', out);
}

void print_shell_path(FILE *out, const char *path)
{
	if (path[0] != '~' || (path[1] && path[1] != '/')) {
		print_shell_word(out, path);
		return;
	}
	size_t home = path[1] ? 2 : 1;
	fwrite(path, 1, home, out);
	if (path[home])
		print_shell_word(out, path + home);
}

void print_csv_cell(FILE *out, const char *text)
{
	bool quoted = strpbrk(text, ",;\"") != NULL;
	if (quoted)
		fputc('"', out);
	const char *first = text + strspn(text, " ");
	if (*first && strchr("=+-@", *first))
		fputc('\'', out);
	while (*text) {
		size_t span = printable_span(text, "\"");
		fwrite(text, 1, span, out);
		text += span;
		if (*text == '"')
			fputs("\"\"", out);
		else if (*text)
			fprintf(out, "\\x%02x", (uint8_t)*text);
		text += *text != '\0';
	}
	if (quoted)
		fputc('"', out);
}

void print_next_csv_cell(FILE *out, const char *text)
{
	fputc(',', out);
	print_csv_cell(out, text ? text : "");
}
