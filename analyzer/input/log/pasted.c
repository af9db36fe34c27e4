#include "input/log/pasted.h"

#include "common/base/count.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <string.h>

#define QUOTES "`'\""
#define EXE ".exe"
#define NARROWEST_TERMINAL 72
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.=-"

/* The end of a bench client's name, before any .exe, or NULL. */
static char *find_command(char *text, size_t length)
{
	static const char *const names[] = {"-bench", "MIOpenDriver", "benchdnn"};

	for (size_t i = 0; i < COUNT(names); i++) {
		size_t size = strlen(names[i]);
		for (char *at = text; (at = memmem(at, text + length - at, names[i], size));) {
			at += size;
			if (*at == ' ' || has_prefix(at, EXE " "))
				return at;
		}
	}
	return NULL;
}

void remove_exe_suffix(struct log_line *line)
{
	if (!strstr(line->text, EXE " "))
		return;
	char *end = find_command(line->text, line->end - line->text);
	if (!end || *end == ' ')
		return;
	line->end -= strlen(EXE);
	memmove(end, end + strlen(EXE), line->end - end + 1);
}

static bool starts_with_flag(const char *text)
{
	return text[0] == '-' && isalpha((uint8_t)text[text[1] == '-' ? 2 : 1]);
}

static bool ends_with_flag(const char *text, const char *end)
{
	while (end > text && end[-1] == ' ')
		end--;
	const char *blank = memrchr(text, ' ', end - text);
	return blank && starts_with_flag(blank + 1);
}

/* What a line starts with, as far as the lookahead goes. */
struct arguments {
	unsigned words; /* 0 unless all of them are flags and values */
	unsigned flags;
	bool starts_with_two_values;
};

/* The first word may be the end of a flag or a value. Only a list has several values in a row. */
static struct arguments arguments_at(char *text)
{
	struct arguments found = {0};
	bool follows_value = false;
	char *at = text + strspn(text, " ");
	while (*at && !strchr("\r\n`", *at) && at - text < CONTINUATION_LOOKAHEAD / 2) {
		size_t length = strspn(at, WORD_CHARACTERS);
		bool is_flag = *at == '-' && (starts_with_flag(at) || length <= 2);
		if (length == 0 || (!is_flag && follows_value && !isdigit((uint8_t)*at)) ||
		    (!is_flag && find_command(at, length)))
			return (struct arguments){0};
		found.starts_with_two_values |= found.words == 1 && !is_flag && !found.flags;
		follows_value = !is_flag && found.words > 0;
		found.flags += starts_with_flag(at);
		found.words++;
		at += length;
		at += strspn(at, " ");
	}
	return found;
}

/* A blank at the end of a wrapped line is often lost, so a word may also have ended there. */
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
	/* No flag has a digit, and a short one is whole. */
	return word[1] == '-' && !isdigit((uint8_t)*next) && *next != '-';
}

/* A line for diag-bench may leave out its name, so the next one is a command of its own. So is one
 * that starts with a flag that this line has. */
static bool may_go_on(char *text, const char *end, const char *next)
{
	char *command = find_command(text, end - text);
	if (!command || memmem(text, command - text, OWN_CLIENT, strlen(OWN_CLIENT)) ||
	    memchr(command, '#', end - command))
		return false;
	next += strspn(next, " ");
	size_t length = strspn(next, WORD_CHARACTERS);
	for (const char *at = command; starts_with_flag(next) && at + length + 1 < end; at++)
		if (*at == ' ' && memcmp(at + 1, next, length) == 0 && at[length + 1] == ' ')
			return false;
	return true;
}

/* A terminal breaks a long line anywhere, and a copy from it may keep the breaks. A piece of one
 * word could be any output, so it counts only after pieces of one width. */
static size_t join_wrapped(char *text, size_t start, char *end, char *next)
{
	if (end - (text + start) < NARROWEST_TERMINAL)
		return 0;
	struct arguments following = arguments_at(next);
	bool is_full = start > 0 && start % (size_t)(next - text - start) == 0;
	if (!(following.flags || (following.words && is_full)) || !may_go_on(text, end, next))
		return 0;
	char *word = end;
	while (word > text && word[-1] != ' ')
		word--;
	if (!is_word_split(word, end, next, following))
		word = end;
	memmove(word + (next - end), word, end - word);
	memset(word, ' ', next - end);
	return next - text;
}

size_t join_continuation(char *text, size_t start, size_t length)
{
	char *end = text + length;
	char *next = end + (*end == '\r');
	if (*next++ != '\n')
		return 0;
	while (end > text && end[-1] == ' ')
		end--;
	bool has_backslash = end > text && end[-1] == '\\';
	if (!has_backslash && *next != '>')
		return join_wrapped(text, start, text + length, next);
	end -= has_backslash;
	next += strspn(next, "> \t");
	bool is_value = (has_backslash ? isalnum((uint8_t)*next) : isdigit((uint8_t)*next)) &&
			ends_with_flag(text, end);
	if ((!starts_with_flag(next) && !is_value) || !find_command(text, length))
		return 0;
	memset(end, ' ', next - end);
	return next - text;
}

/* What closes a quote or starts a pipe shows that the command is whole. */
static void end_at(struct log_line *line, char *end)
{
	*end = '\0';
	line->end = end;
	line->may_be_cut = false;
}

/* The last quote before the command, unless that closes something. */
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

void remove_pasted_syntax(struct log_line *line)
{
	char *command = find_command(line->text, line->end - line->text);
	if (!command) {
		unquote_whole_line(line);
		return;
	}
	char quote = opening_quote(line->text, command);
	char *end = quote ? strchr(command, quote) : NULL;
	if (end)
		end_at(line, end);
	/* diag-bench runs its lines itself, and must not seem to follow a pipe. */
	bool is_own = memmem(line->text, command - line->text, OWN_CLIENT, strlen(OWN_CLIENT));
	if (!is_own && (end = find_redirection(command)))
		end_at(line, end);
}
