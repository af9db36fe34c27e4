#include "input/log_pasted.h"

#include "common/count.h"
#include "common/prefix.h"

#include <ctype.h>
#include <string.h>

#define QUOTES "`'\""

/* The end of a bench client's name, or NULL. */
static char *find_command(char *text, size_t length)
{
	static const char *const names[] = {"-bench ", "MIOpenDriver ", "benchdnn "};

	for (size_t i = 0; i < COUNT(names); i++) {
		char *name = memmem(text, length, names[i], strlen(names[i]));
		if (name)
			return name + strlen(names[i]) - 1;
	}
	return NULL;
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

size_t join_continuation(char *text, size_t length)
{
	char *end = text + length;
	char *next = end + (*end == '\r');
	if (*next++ != '\n')
		return 0;
	while (end > text && end[-1] == ' ')
		end--;
	bool has_backslash = end > text && end[-1] == '\\';
	if (!has_backslash && *next != '>')
		return 0;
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
