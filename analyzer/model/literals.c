#include "model/literals.h"

#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/base/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

/* Of strings within the interpolated parts of strings. */
#define DEEPEST_NESTING 32

enum syntax {
	C_FAMILY,
	FIXED_FORTRAN,
	FREE_FORTRAN,
	PYTHON,
	R,
	JULIA,
	OCTAVE,
};

struct lexer {
	enum syntax syntax;
	const char *start;
};

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_' || (character & 0x80);
}

static char before(const struct lexer *lexer, const char *at, size_t distance)
{
	return (size_t)(at - lexer->start) >= distance ? at[-distance] : '\n';
}

static bool is_fortran(const struct lexer *lexer)
{
	return lexer->syntax == FIXED_FORTRAN || lexer->syntax == FREE_FORTRAN;
}

static const char *past(const char *at, const char *closing)
{
	const char *found = strstr(at, closing);
	return found ? found + strlen(closing) : strchr(at, '\0');
}

static const char *end_of_nested_comment(const char *at, const char *opening, const char *closing)
{
	for (int depth = 0; *at;) {
		int change = has_prefix(at, opening) - has_prefix(at, closing);
		at += change ? 2 : 1;
		if (change && (depth += change) == 0)
			break;
	}
	return at;
}

/* Gives NULL if no comment starts here. */
static const char *end_of_comment(const struct lexer *lexer, const char *at)
{
	enum syntax syntax = lexer->syntax;
	if (syntax == C_FAMILY && has_prefix(at, "/*"))
		return past(at + 2, "*/");
	if (syntax == JULIA && has_prefix(at, "#="))
		return end_of_nested_comment(at, "#=", "=#");
	if (syntax == OCTAVE && (*at == '%' || *at == '#') && at[1] == '{' &&
	    strchr("\r\n", at[2 + strspn(at + 2, " \t")]))
		return *at == '%' ? end_of_nested_comment(at, "%{", "%}")
				  : end_of_nested_comment(at, "#{", "#}");
	bool starts = syntax == C_FAMILY  ? has_prefix(at, "//")
		      : is_fortran(lexer) ? *at == '!'
					  : *at == '#';
	starts |= syntax == OCTAVE && *at == '%';
	starts |= syntax == FIXED_FORTRAN && before(lexer, at, 1) == '\n' && strchr("cC*", *at);
	return starts ? at + strcspn(at, "\n") : NULL;
}

/* After a value, an apostrophe is a transpose, or in C++ separates digits. */
static bool starts_string(const struct lexer *lexer, const char *at)
{
	char previous = before(lexer, at, 1);
	if (*at == '\'' && (lexer->syntax == JULIA || lexer->syntax == OCTAVE))
		return !is_word_character(previous) && !strchr(")]}.'\"", previous);
	if (*at == '\'' && lexer->syntax == C_FAMILY)
		return !isxdigit((unsigned char)previous) ||
		       (previous == '8' && before(lexer, at, 2) == 'u');
	return *at == '"' || *at == '\'' ||
	       (*at == '`' && (lexer->syntax == JULIA || lexer->syntax == R));
}

/* R's r"---(...)---" and C++'s R"tag(...)tag". Gives NULL for any other string. */
static const char *end_of_raw_string(const struct lexer *lexer, const char *at)
{
	char prefix = before(lexer, at, 1);
	size_t tag = 0;
	if (lexer->syntax == R && (prefix == 'r' || prefix == 'R'))
		tag = strspn(at + 1, "-");
	else if (lexer->syntax == C_FAMILY && prefix == 'R' && *at == '"')
		while (tag <= 16 && at[1 + tag] && !strchr("( \n", at[1 + tag]))
			tag++;
	else
		return NULL;
	const char *brackets = at[1 + tag] ? strchr("([{", at[1 + tag]) : NULL;
	if (!brackets)
		return NULL;
	int bracket = *brackets == '(' ? ')' : *brackets + 2;
	for (const char *end = at + 2 + tag; (end = strchr(end, bracket)); end++)
		if (strncmp(end + 1, at + 1, tag) == 0 && end[1 + tag] == *at)
			return end + 2 + tag;
	return strchr(at, '\0');
}

static bool interpolates_braces(const struct lexer *lexer, const char *at)
{
	int last = tolower((unsigned char)before(lexer, at, 1));
	int letter = last == 'r' ? tolower((unsigned char)before(lexer, at, 2)) : last;
	size_t length = last == 'r' || tolower((unsigned char)before(lexer, at, 2)) == 'r' ? 2 : 1;
	return lexer->syntax == PYTHON && (letter == 'f' || letter == 't') &&
	       !is_word_character(before(lexer, at, length + 1));
}

static const char *end_of_string(const struct lexer *lexer, const char *at, int depth);

/* The code in f"{...}" or "$(...)" may have strings with the same quotes. */
static const char *end_of_interpolation(const struct lexer *lexer, const char *at, char closing,
					int depth)
{
	char opening = *at;
	for (int open = 0; *at;) {
		open += (*at == opening) - (*at == closing);
		at = starts_string(lexer, at) ? end_of_string(lexer, at, depth + 1) : at + 1;
		if (open == 0)
			break;
	}
	return at;
}

static size_t length_of_quotes(const struct lexer *lexer, const char *at)
{
	bool can_triple = lexer->syntax == PYTHON || (lexer->syntax == JULIA && *at != '\'');
	return can_triple && at[1] == *at && at[2] == *at ? 3 : 1;
}

/* When in doubt a string goes on, since too many stars do no harm. */
static const char *end_of_string(const struct lexer *lexer, const char *at, int depth)
{
	const char *raw_end =
		depth > DEEPEST_NESTING ? strchr(at, '\0') : end_of_raw_string(lexer, at);
	if (raw_end)
		return raw_end;
	enum syntax syntax = lexer->syntax;
	const char *quotes = at;
	size_t length = length_of_quotes(lexer, at);
	bool has_escapes = !is_fortran(lexer) && !(syntax == OCTAVE && *at == '\'');
	bool spans_lines =
		length == 3 || is_fortran(lexer) || syntax == R || (syntax == JULIA && *at != '\'');
	bool has_braces = interpolates_braces(lexer, at);
	for (at += length; *at && (spans_lines || *at != '\n');) {
		bool is_doubled =
			at[1] == *at &&
			(has_braces ? *at == '{'
				    : *at == *quotes && (is_fortran(lexer) || syntax == OCTAVE));
		if (is_doubled || (*at == '\\' && has_escapes && at[1]))
			at += has_prefix(at, "\\\r\n") ? 3 : 2;
		else if (strncmp(at, quotes, length) == 0)
			return at + length;
		else if (has_braces && *at == '{')
			at = end_of_interpolation(lexer, at, '}', depth);
		else if (syntax == JULIA && has_prefix(at, "$("))
			at = end_of_interpolation(lexer, at + 1, ')', depth);
		else
			at++;
	}
	return at;
}

static void print_line_breaks(FILE *out, const char *at, const char *end, const char *after_each)
{
	for (; at < end; at++)
		if (*at == '\n')
			fprintf(out, "\n%s", after_each);
}

static void print_starred(FILE *out, const struct lexer *lexer, const char *at, const char *end)
{
	int length = (int)length_of_quotes(lexer, at);
	fprintf(out, "%.*s%s", length, at, end - at == 2 * length ? "" : STARS);
	print_line_breaks(out, at, end, STARS);
	fprintf(out, "%.*s", length, at);
}

static enum syntax syntax_of(enum source_language language, const char *path)
{
	static const enum syntax scripts[SOURCE_LANGUAGE_COUNT] = {[SOURCE_PYTHON] = PYTHON,
								   [SOURCE_R] = R,
								   [SOURCE_JULIA] = JULIA,
								   [SOURCE_OCTAVE] = OCTAVE};
	if (language != SOURCE_NATIVE)
		return scripts[language];
	if (fnmatch("*.@(f|for|ftn|f77|fpp)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
		return FIXED_FORTRAN;
	if (fnmatch("*.@(f[0-9][0-9]|cuf)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
		return FREE_FORTRAN;
	return fnmatch("*.@(pyx|pxi|py)", path, FNM_EXTMATCH) == 0 ? PYTHON : C_FAMILY;
}

char *without_literals(const char *text, enum source_language language, const char *path)
{
	const struct lexer lexer = {syntax_of(language, path), text};
	struct memstream copy;
	FILE *out = memstream_open(&copy);
	for (const char *at = text, *end; *at; at = end) {
		if ((end = end_of_comment(&lexer, at))) {
			print_line_breaks(out, at, end, "");
		} else if (starts_string(&lexer, at)) {
			end = end_of_string(&lexer, at, 0);
			print_starred(out, &lexer, at, end);
		} else {
			end = at + 1;
			fputc_unlocked(*at, out);
		}
	}
	return memstream_close(&copy);
}
