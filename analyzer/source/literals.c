#include "source/literals.h"

#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/base/secrets.h"
#include "common/base/words.h"
#include "common/catalog/lists.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

/* Of strings within the interpolated parts of strings. */
#define DEEPEST_NESTING 32
#define LONGEST_WORD 80
#define CONTINUATION_COLUMN 6 /* of fixed-form Fortran */

enum syntax {
	C_FAMILY,
	FIXED_FORTRAN,
	FREE_FORTRAN,
	PYTHON,
	R,
	JULIA,
	OCTAVE,
	UNKNOWN_SYNTAX,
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
	return (size_t)(at - lexer->start) >= distance ? *(at - distance) : '\n';
}

/* The start of the name or number that ends at `at`, which is `at` if there is none. */
static const char *start_of_word(const struct lexer *lexer, const char *at)
{
	size_t length = 0;
	while (length < LONGEST_WORD && is_word_character(before(lexer, at, length + 1)))
		length++;
	return at - length;
}

/* `words` has a space before and after each. */
static bool follows_one_of(const struct lexer *lexer, const char *at, const char *words)
{
	const char *word = start_of_word(lexer, at);
	char spaced[LONGEST_WORD + 3];
	snprintf(spaced, sizeof spaced, " %.*s ", (int)(at - word), word);
	return strcasestr(words, spaced) != NULL;
}

static const char *end_of_line(const char *at)
{
	return strchrnul(at, '\n');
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
	starts |= syntax == OCTAVE && (*at == '%' || has_prefix(at, "..."));
	starts |= syntax == FIXED_FORTRAN && before(lexer, at, 1) == '\n' && strchr("cC*", *at);
	return starts ? end_of_line(at) : NULL;
}

static bool ends_value(char character)
{
	return is_word_character(character) || strchr(")]}.'\"", character);
}

/* Any character in column 6 continues the line above, even a quote. */
static bool is_continuation_mark(const struct lexer *lexer, const char *at)
{
	return lexer->syntax == FIXED_FORTRAN && before(lexer, at, CONTINUATION_COLUMN) == '\n' &&
	       at - lexer->start >= CONTINUATION_COLUMN - 1 &&
	       has_prefix(at - (CONTINUATION_COLUMN - 1), "     ") && *at && !strchr(" 0\r\n", *at);
}

/* After a value, an apostrophe is a transpose, or in C++ separates digits. */
static bool starts_string(const struct lexer *lexer, const char *at)
{
	if (*at == '\'' && (lexer->syntax == JULIA || lexer->syntax == OCTAVE))
		return !ends_value(before(lexer, at, 1)) ||
		       follows_one_of(lexer, at, " case if elseif switch while until return ");
	if (*at == '\'' && lexer->syntax == C_FAMILY)
		return !isdigit((unsigned char)*start_of_word(lexer, at)) &&
		       !(isxdigit((unsigned char)at[1]) &&
			 before(lexer, start_of_word(lexer, at), 1) == '\'');
	if (*at == '`')
		return lexer->syntax == JULIA || lexer->syntax == R;
	return (*at == '"' || *at == '\'') && !is_continuation_mark(lexer, at);
}

/* In Octave `a '` is a transpose in some places and starts a string in others. */
static bool may_be_transpose(const struct lexer *lexer, const char *at)
{
	if (lexer->syntax != OCTAVE || *at != '\'')
		return false;
	size_t distance = 1;
	while (isblank((unsigned char)before(lexer, at, distance)))
		distance++;
	return distance > 1 && ends_value(before(lexer, at, distance));
}

/* R's r"---(...)---" and C++'s R"tag(...)tag". Gives NULL for any other string. */
static const char *end_of_raw_string(const struct lexer *lexer, const char *at)
{
	size_t tag = 0;
	if (lexer->syntax == R && follows_one_of(lexer, at, " r "))
		tag = strspn(at + 1, "-");
	else if (lexer->syntax == C_FAMILY && *at == '"' && before(lexer, at, 1) == 'R' &&
		 follows_one_of(lexer, at, " R LR uR u8R "))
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

static const char *end_of_string(const struct lexer *lexer, const char *at, int depth);

/* The code in f"{...}" or "$(...)" may have comments, and strings with the same quotes. In Python a
 * colon ends the code. What follows is a format, in which only braces mean anything. */
static const char *end_of_interpolation(const struct lexer *lexer, const char *at, int depth)
{
	bool is_format = false;
	int open = 1;
	for (at++; *at && open > 0;) {
		const char *comment_end = is_format ? NULL : end_of_comment(lexer, at);
		if (depth > DEEPEST_NESTING)
			return strchr(at, '\0');
		if (is_format && *at == '{') {
			at = end_of_interpolation(lexer, at, depth + 1);
		} else if (is_format) {
			open -= *at++ == '}';
		} else if (comment_end) {
			at = comment_end;
		} else if (starts_string(lexer, at)) {
			at = end_of_string(lexer, at, depth + 1);
		} else {
			is_format = lexer->syntax == PYTHON && open == 1 && *at == ':';
			open += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
			at++;
		}
	}
	return at;
}

/* Gives where a string goes on after the line that ends at `at`, or NULL if it does not. Comment
 * lines may lie between. */
static const char *fortran_continuation(const struct lexer *lexer, const char *at)
{
	size_t distance = 1;
	while (strchr(" \t\r", before(lexer, at, distance)))
		distance++;
	bool has_ampersand = before(lexer, at, distance) == '&';
	if (!has_ampersand && lexer->syntax == FREE_FORTRAN)
		return NULL;
	for (; *at; at = end_of_line(at)) {
		const char *line = ++at;
		at += strspn(at, " \t\r");
		if (is_continuation_mark(lexer, at))
			return at + 1;
		if (*at && *at != '\n' && !end_of_comment(lexer, at))
			return has_ampersand || (*line == '\t' && isdigit((unsigned char)*at))
				       ? at
				       : NULL;
	}
	return NULL;
}

static size_t length_of_quotes(const struct lexer *lexer, const char *at)
{
	bool can_triple = lexer->syntax == PYTHON || (lexer->syntax == JULIA && *at != '\'');
	return can_triple && at[1] == *at && at[2] == *at ? 3 : 1;
}

/* A doubled quote stands for one quote. */
static const char *end_of_fortran_string(const struct lexer *lexer, const char *at)
{
	char quote = *at++;
	while (*at && (*at != quote || at[1] == quote)) {
		const char *next = *at == '\n'	  ? fortran_continuation(lexer, at)
				   : *at == quote ? at + 2
						  : at + 1;
		if (!next)
			return at;
		at = next;
	}
	return *at ? at + 1 : at;
}

/* When in doubt a string goes on to the end of its line, since too many stars do no harm. */
static const char *end_of_string(const struct lexer *lexer, const char *at, int depth)
{
	if (is_fortran(lexer))
		return end_of_fortran_string(lexer, at);
	if (may_be_transpose(lexer, at))
		return end_of_line(at);
	const char *raw_end = end_of_raw_string(lexer, at);
	if (raw_end)
		return raw_end;
	enum syntax syntax = lexer->syntax;
	const char *quotes = at;
	size_t length = length_of_quotes(lexer, at);
	bool has_escapes = !(syntax == OCTAVE && *at == '\'');
	bool spans_lines = length == 3 || syntax == R || (syntax == JULIA && *at != '\'');
	bool has_braces = syntax == PYTHON && follows_one_of(lexer, at, " f t rf fr rt tr ");
	/* Julia's raw"...", r"..." and the like do not interpolate. */
	bool has_dollars = syntax == JULIA && !is_word_character(before(lexer, at, 1));
	for (at += length; *at && (spans_lines || *at != '\n');) {
		bool is_doubled = at[1] == *at &&
				  (has_braces ? *at == '{' : *at == *quotes && syntax == OCTAVE);
		bool is_escape =
			*at == '\\' && has_escapes && at[1] && !(has_braces && at[1] == '{');
		if (is_doubled || is_escape)
			at += has_prefix(at, "\\\r\n") ? 3 : 2;
		else if (strncmp(at, quotes, length) == 0)
			return at + length;
		else if (has_braces && *at == '{')
			at = end_of_interpolation(lexer, at, depth);
		else if (has_dollars && has_prefix(at, "$("))
			at = end_of_interpolation(lexer, at + 1, depth);
		else
			at++;
	}
	return at;
}

/* In Octave `save file.mat` passes its words as strings. `at` is the blank after the first word of
 * a statement. Gives the end of the words, or NULL if this is no such command. */
static const char *end_of_command_words(const struct lexer *lexer, const char *at)
{
	if (lexer->syntax != OCTAVE || !isblank((unsigned char)*at) ||
	    start_of_word(lexer, at) == at)
		return NULL;
	const char *word = start_of_word(lexer, at);
	size_t distance = 1;
	while (isblank((unsigned char)before(lexer, word, distance)))
		distance++;
	const char *next = at + strspn(at, " \t");
	bool starts_statement =
		strchr("\n;,", before(lexer, word, distance)) ||
		follows_one_of(lexer, word - distance + 1, " else try otherwise do ");
	bool is_argument = is_word_character(*next) ||
			   (*next && strchr("-/.~$@:", *next) && !strchr(" \t=*/\\^", next[1]));
	if (!starts_statement || !is_argument || isdigit((unsigned char)*word) ||
	    has_prefix(next, "...") ||
	    follows_one_of(lexer, at,
			   " case catch do else elseif for function global if otherwise parfor "
			   "persistent switch try until while "))
		return NULL;
	const char *end = next + strcspn(next, ";\r\n'\"");
	return *end == '\'' || *end == '"' ? end_of_line(end) : end;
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
	bool is_empty = end - at == 2 * (ptrdiff_t)length && end[-1] == *at;
	fprintf(out, "%.*s%s", length, at, is_empty ? "" : STARS);
	print_line_breaks(out, at, end, STARS);
	fprintf(out, "%.*s", length, at);
}

/* As in einsum("ij,jk->ik", a, b). */
static bool is_subscripts(const struct lexer *lexer, const char *at, struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if (!isalpha((unsigned char)text.start[i]) && !strchr(",.-> ", text.start[i]))
			return false;
	return before(lexer, at, 1) == '(' && follows_one_of(lexer, at - 1, " einsum ");
}

/* Letters in a list, as in {'a', 'b'}, may spell a secret. `bracket` is the last one before the
 * string. */
static bool is_harmless(const struct lexer *lexer, const char *at, const char *end, char bracket)
{
	if (end - at < 3 || end[-1] != *at)
		return false;
	struct span text = {at + 1, (size_t)(end - at) - 2};
	if (text.length == 1)
		return isalpha((unsigned char)*text.start) && bracket != '{' &&
		       (bracket != '[' || (before(lexer, at, 1) == '[' && *end == ']'));
	return list_has(catalog_option_words, text) || is_subscripts(lexer, at, text);
}

static bool matches(const char *pattern, const char *path)
{
	return fnmatch(pattern, basename(path), FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* The prose of a document, or another language's strings, would be taken for code and shown. */
static enum syntax syntax_of(enum source_language language, const char *path)
{
	static const enum syntax scripts[SOURCE_LANGUAGE_COUNT] = {[SOURCE_PYTHON] = PYTHON,
								   [SOURCE_R] = R,
								   [SOURCE_JULIA] = JULIA,
								   [SOURCE_OCTAVE] = OCTAVE};
	if (language >= SOURCE_LANGUAGE_COUNT ||
	    matches("*.@(md|[rqj]md|rnw|rst|txt|ipynb|html|j2|jinja*)", path))
		return UNKNOWN_SYNTAX;
	if (language != SOURCE_NATIVE)
		return scripts[language];
	if (matches("*.@(f|for|ftn|f77|fpp)", path))
		return FIXED_FORTRAN;
	if (matches("*.@(f[0-9][0-9]|cuf)", path))
		return FREE_FORTRAN;
	if (matches("*.@(pyx|pxi|py)", path))
		return PYTHON;
	return matches("*.@([ch]|cc|hh|[chit]pp|[ch]xx|[ch]++|cu|cuh|hip|tcc|inl)", path)
		       ? C_FAMILY
		       : UNKNOWN_SYNTAX;
}

char *without_literals(const char *text, enum source_language language, const char *path)
{
	const struct lexer lexer = {syntax_of(language, path), text};
	if (lexer.syntax == UNKNOWN_SYNTAX)
		return NULL;
	struct memstream copy;
	FILE *out = memstream_open(&copy);
	char bracket = 0;
	for (const char *at = text, *end; *at; at = end) {
		if ((end = end_of_comment(&lexer, at))) {
			print_line_breaks(out, at, end, "");
		} else if ((end = end_of_command_words(&lexer, at))) {
			fputs(" " STARS, out);
		} else if (starts_string(&lexer, at)) {
			end = end_of_string(&lexer, at, 0);
			if (is_harmless(&lexer, at, end, bracket))
				fwrite(at, 1, (size_t)(end - at), out);
			else
				print_starred(out, &lexer, at, end);
		} else {
			end = at + 1;
			if (strchr("()[]{}", *at))
				bracket = *at;
			fputc_unlocked(*at, out);
		}
	}
	return memstream_close(&copy);
}
