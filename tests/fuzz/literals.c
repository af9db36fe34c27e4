/* Source code in each language. Its lines must keep their numbers, and the same bytes, quoted as
 * that language quotes them, must come out as stars. */
#include "source/literals.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

static const struct language {
	const char *path;
	const char *special; /* in a string in double quotes */
	enum source_language language;
	char escape;
} languages[] = {
	{"a.py", "\"\\", SOURCE_PYTHON, '\\'}, {"a.R", "\"\\", SOURCE_R, '\\'},
	{"a.jl", "\"\\$", SOURCE_JULIA, '\\'}, {"a.m", "\"\\", SOURCE_OCTAVE, '\\'},
	{"a.cc", "\"\\", SOURCE_NATIVE, '\\'}, {"a.f90", "\"", SOURCE_NATIVE, '"'},
	{"a.f", "\"", SOURCE_NATIVE, '"'},
};

static size_t count_lines(const char *text)
{
	size_t count = 0;
	for (; *text; text++)
		count += *text == '\n';
	return count;
}

static void check_lines(const struct language *language, const char *text)
{
	char *shown = without_literals(text, language->language, language->path);
	if (count_lines(shown) != count_lines(text))
		fuzz_fail("every line keeps its number", shown);
	free(shown);
}

static void check_quoted(const struct language *language, const char *text)
{
	struct memstream printed;
	FILE *out = memstream_open(&printed);
	fputs("      x = \"-", out);
	for (; *text; text++) {
		if (strchr(language->special, *text))
			fputc(language->escape, out);
		fputc(*text == '\n' ? ' ' : *text, out);
	}
	fputs("\" + y", out);
	char *code = memstream_close(&printed);
	char *shown = without_literals(code, language->language, language->path);
	if (strcmp(shown, "      x = \"***\" + y") != 0)
		fuzz_fail("a string is starred, and what follows it is kept", shown);
	free(shown);
	free(code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(allocate(size + 1), data, size);
	for (size_t i = 0; i < COUNT(languages); i++) {
		check_lines(&languages[i], text);
		check_quoted(&languages[i], text);
	}
	free(text);
	return 0;
}
