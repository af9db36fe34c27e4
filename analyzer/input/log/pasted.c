#include "input/log/pasted.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "input/log/parse/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define QUOTES "`'\""
#define EXE ".exe"
#define NARROWEST_TERMINAL 72
#define UNIQ_WIDTH 7
#define LONGEST_COUNT 9 /* digits; ten would be a Unix time */

static const char *const client_names[] = {"-bench", "MIOpenDriver", "benchdnn"};

/* memmem builds a table on each call, which costs more than searching a word. */
static char *find_name(char *at, const char *end, const char *name, size_t size)
{
	for (; (size_t)(end - at) >= size && (at = memchr(at, *name, end - at - size + 1)); at++)
		if (memcmp(at, name, size) == 0)
			return at;
	return NULL;
}

/* Finds a bench client's name that `after` follows, with or without .exe between. Gives the end of
 * the name, or NULL. */
static char *find_client(char *text, size_t length, const char *after)
{
	for (size_t i = 0; i < COUNT(client_names); i++) {
		size_t size = strlen(client_names[i]);
		for (char *at = text; (at = find_name(at, text + length, client_names[i], size));) {
			at += size;
			if (has_prefix(at + (has_prefix(at, EXE) ? strlen(EXE) : 0), after))
				return at;
		}
	}
	return NULL;
}

static char *find_command(char *text, size_t length)
{
	return find_client(text, length, " ");
}

/* A number before a line may also be a thread id, as in MIOpen's log. So it is a count only if it
 * is padded as GNU uniq pads it, or if a client's command follows it directly. */
uint64_t repeat_count(char *text)
{
	char *digits = text;
	while (*digits == ' ')
		digits++;
	if (*digits < '1' || *digits > '9')
		return 0;
	size_t length = count_digits(digits);
	if (length > LONGEST_COUNT || digits[length] != ' ')
		return 0;
	char *word = digits + length + 1;
	bool is_padded = digits > text && digits + length == text + UNIQ_WIDTH;
	return is_padded || find_command(word, strcspn(word, " ")) ? strtoull(digits, NULL, 10) : 0;
}

void remove_exe_suffix(struct log_line *line)
{
	const char *dot = memchr(line->text, '.', line->end - line->text);
	if (!dot || !strstr(dot, EXE " "))
		return;
	char *end = find_command(line->text, line->end - line->text);
	if (!end || *end == ' ')
		return;
	line->end -= strlen(EXE);
	memmove(end, end + strlen(EXE), line->end - end + 1);
}

/* The length of a flag or a value. */
static size_t word_length(const char *text)
{
	const char *at = text;
	while (isalnum((uint8_t)*at) || *at == '_' || *at == '.' || *at == '=' || *at == '-')
		at++;
	return at - text;
}

static bool starts_with_flag(const char *text)
{
	return text[0] == '-' && isalpha((uint8_t)text[text[1] == '-' ? 2 : 1]);
}

/* What the start of a line holds, within the lookahead. */
struct arguments {
	unsigned words; /* 0 unless all of them are flags and values */
	unsigned flags;
	bool starts_with_two_values;
};

/* Gives zeros unless the text looks like a command's arguments. Its first word may be the tail of a
 * split flag or value. Only a list of numbers has several values in a row. */
static struct arguments arguments_at(char *text)
{
	struct arguments found = {0};
	bool follows_value = false;
	char *at = text + count_spaces(text);
	while (*at && *at != '\r' && *at != '\n' && *at != '`' &&
	       at - text < CONTINUATION_LOOKAHEAD / 2) {
		size_t length = word_length(at);
		bool is_flag = *at == '-' && (starts_with_flag(at) || length <= 2);
		if (length == 0 || (!is_flag && follows_value && !isdigit((uint8_t)*at)) ||
		    (!is_flag && at[length] == ' ' && find_command(at, length)))
			return (struct arguments){0};
		found.starts_with_two_values |= found.words == 1 && !is_flag && !found.flags;
		follows_value = !is_flag && found.words > 0;
		found.flags += starts_with_flag(at);
		found.words++;
		at += length;
		at += count_spaces(at);
	}
	return found;
}

/* Says whether the line break fell inside a word. That takes a guess, since a blank at the end of a
 * wrapped line is often lost. */
static bool is_word_split(const char *word, const char *end, const char *next,
			  struct arguments following)
{
	if (word == end || *next == ' ')
		return false;
	if (end[-1] == '-')
		return true;
	if (starts_with_flag(next))
		return false;
	if (!starts_with_flag(word) || following.starts_with_two_values)
		return true;
	/* The line ends in a flag. Only a long flag can be split, and its tail has no digit. */
	return word[1] == '-' && !isdigit((uint8_t)*next) && *next != '-';
}

/* Says whether the next line can continue this command. It cannot after a diag-bench command, whose
 * files may leave out the program's name, nor if it starts with a flag that this line already
 * has. */
static bool may_go_on(char *text, const char *end, const char *next)
{
	char *command = find_command(text, end - text);
	if (!command || memmem(text, command - text, OWN_CLIENT, strlen(OWN_CLIENT)) ||
	    memchr(command, '#', end - command))
		return false;
	next += count_spaces(next);
	size_t length = word_length(next);
	for (const char *at = command; starts_with_flag(next) && at + length + 1 < end; at++)
		if (*at == ' ' && memcmp(at + 1, next, length) == 0 && at[length + 1] == ' ')
			return false;
	return true;
}

/* Joins lines that have no continuation mark. A person breaks a command before a flag. A terminal
 * breaks a long line anywhere, even inside a word, and a copy from it may keep the breaks. A next
 * line with no flag could be any output, so it is joined only if the earlier pieces all have the
 * same width. */
static size_t join_wrapped(char *text, size_t start, char *end, char *next)
{
	bool is_long = end - (text + start) >= NARROWEST_TERMINAL;
	if (!is_long && !starts_with_flag(next + count_spaces(next)))
		return 0;
	struct arguments following = arguments_at(next);
	bool is_full = start > 0 && start % (size_t)(next - text - start) == 0;
	if (!(following.flags || (following.words && is_full)) || !may_go_on(text, end, next))
		return 0;
	char *word = end;
	while (word > text && word[-1] != ' ')
		word--;
	if (!is_long || !is_word_split(word, end, next, following))
		word = end;
	memmove(word + (next - end), word, end - word);
	memset(word, ' ', next - end);
	return next - text;
}

/* A backslash, or after a blank, PowerShell's backtick or cmd's caret. */
static bool ends_with_continuation_mark(const char *text, const char *end)
{
	return (end > text && end[-1] == '\\') ||
	       (end - text >= 2 && end[-2] == ' ' && (end[-1] == '`' || end[-1] == '^'));
}

/* Whether the last word is a flag or a client's name, so that a bare word may come next. */
static bool awaits_word(char *text, char *end)
{
	while (end > text && end[-1] == ' ')
		end--;
	char *blank = memrchr(text, ' ', end - text);
	char *word = blank ? blank + 1 : text;
	return (blank && starts_with_flag(word)) || find_command(word, end - word);
}

size_t join_continuation(char *text, size_t start, size_t length)
{
	char *end = text + length;
	if (*end != '\r' && *end != '\n')
		return 0;
	char *next = end + 1 + has_prefix(end, "\r\n");
	while (end > text && end[-1] == ' ')
		end--;
	bool has_mark = ends_with_continuation_mark(text, end);
	if (!has_mark && *next != '>')
		return join_wrapped(text, start, text + length, next);
	end -= has_mark;
	next += strspn(next, "> \t");
	bool is_value = (has_mark ? isalnum((uint8_t)*next) : isdigit((uint8_t)*next)) &&
			awaits_word(text, end);
	if ((!starts_with_flag(next) && !is_value) || !find_command(text, length))
		return 0;
	memset(end, ' ', next - end);
	return next - text;
}

/* A closing quote or a pipe shows that the command is complete. */
static void end_at(struct log_line *line, char *end)
{
	*end = '\0';
	line->end = end;
	line->may_be_cut = false;
}

/* The quote that opens the command, or 0. That is the last quote before it, unless it looks like a
 * closing quote or an apostrophe. */
static char opening_quote(const char *text, const char *command)
{
	for (const char *at = command; at-- > text;)
		if (strchr(QUOTES, *at))
			return (char)(at[1] != ' ' && (at == text || !isalnum((uint8_t)at[-1]))
					      ? *at
					      : 0);
	return '\0';
}

static char *find_redirection(char *at)
{
	for (char quote = '\0'; *at && (quote || *at != '#'); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"')
			quote = (char)(quote ? 0 : *at);
		else if (!quote &&
			 (has_prefix(at, " |") || has_prefix(at, " > ") || has_prefix(at, " >> ") ||
			  has_prefix(at, " 2>") || has_prefix(at, " &>")))
			return at;
	}
	return NULL;
}

static void unquote_whole_line(struct log_line *line)
{
	char *text = line->text + strspn(line->text, " \t");
	char *end = line->end;
	while (end > text && end[-1] == ' ')
		end--;
	for (; end - text > 2 && strchr(QUOTES, *text) && end[-1] == *text; line->text = ++text)
		end_at(line, --end);
}

/* Turns ['MIOpenDriver', 'conv', '-n', '8'] into words. `separator` is what lies between two. */
static bool unquote_list(struct log_line *line, const char *separator)
{
	char *at = find_client(line->text, line->end - line->text, separator);
	const char *closing = at ? strstr(at, (char[]){*separator, ']', '\0'}) : NULL;
	if (!closing)
		return false;
	char *out = at;
	while (at < closing) {
		bool is_separator = has_prefix(at, separator);
		*out++ = (char)(is_separator ? ' ' : *at);
		at += is_separator ? strlen(separator) : 1;
	}
	end_at(line, out);
	return true;
}

void remove_pasted_syntax(struct log_line *line)
{
	if (unquote_list(line, "', '") || unquote_list(line, "\", \""))
		return;
	char *command = find_command(line->text, line->end - line->text);
	if (!command) {
		unquote_whole_line(line);
		return;
	}
	char quote = opening_quote(line->text, command);
	char *end = quote ? strchr(command, quote) : NULL;
	if (end)
		end_at(line, end);
	/* diag-bench reads its own lines here too, and must refuse a pipe rather than silently drop
	 * it. */
	bool is_own = memmem(line->text, command - line->text, OWN_CLIENT, strlen(OWN_CLIENT));
	if (!is_own && (end = find_redirection(command)))
		end_at(line, end);
}
