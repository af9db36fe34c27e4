#include "view/redact.h"

#include "common/allocate.h"
#include "common/hash_table.h"
#include "common/prefix.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A trie, since a job may have thousands of hosts and every word is held against them. */
struct redaction {
	struct hash_table prefixes; /* by the prefix before the last character, and that */
};

struct prefix {
	const char *replacement; /* NULL unless it is a whole name */
};

struct private_name {
	size_t length;
	const char *replacement;
};

static uint64_t key_of(const struct prefix *before, char character)
{
	return hash_word(0, (uint64_t)(uintptr_t)before << CHAR_BIT | (unsigned char)character);
}

/* A name that is only a number could not be told from a measurement. */
static void add_name(struct redaction *redaction, const char *text, size_t length,
		     const char *replacement)
{
	if (length == 0 || strspn(text, "0123456789/") >= length)
		return;
	struct prefix *prefix = NULL;
	for (size_t i = 0; i < length; i++)
		prefix = hash_table_obtain(&redaction->prefixes, key_of(prefix, text[i]),
					   sizeof *prefix);
	if (!prefix->replacement)
		prefix->replacement = replacement;
}

static void add_user(struct redaction *redaction, const char *user)
{
	if (user)
		add_name(redaction, user, strlen(user), "USER");
}

static void add_host(struct redaction *redaction, const char *host)
{
	if (!host)
		return;
	add_name(redaction, host, strlen(host), "HOST");
	add_name(redaction, host, strcspn(host, "."), "HOST");
}

static void add_home(struct redaction *redaction, const char *home)
{
	if (!home || *home != '/')
		return;
	size_t length = strlen(home);
	add_name(redaction, home, length - (home[length - 1] == '/'), "~");
}

static void add_this_session(struct redaction *redaction)
{
	char host[256] = "";
	if (gethostname(host, sizeof host - 1) == 0)
		add_host(redaction, host);
	const struct passwd *account = getpwuid(getuid());
	if (account) {
		add_user(redaction, account->pw_name);
		add_home(redaction, account->pw_dir);
	}
	add_user(redaction, getenv("USER"));
	add_home(redaction, getenv("HOME"));

	/* Libraries are named by their real paths. */
	char *real_home = getenv("HOME") ? realpath(getenv("HOME"), NULL) : NULL;
	add_home(redaction, real_home);
	free(real_home);
}

static void add_process(struct redaction *redaction, const struct process *process)
{
	add_host(redaction, process->host);
	for (size_t i = 0; i < process->fact_count; i++) {
		const struct fact *fact = &process->facts[i];
		if (strcmp(fact->section, "run") != 0)
			continue;
		if (strcmp(fact->key, "user") == 0)
			add_user(redaction, fact->value);
		if (strcmp(fact->key, "home") == 0)
			add_home(redaction, fact->value);
	}
}

static bool is_in_word(char character)
{
	return isalnum((unsigned char)character);
}

/* The longest that starts here. Anyone's folder in /home counts, since a log names no user. */
static struct private_name name_at(const struct redaction *redaction, const char *text,
				   bool follows_word)
{
	struct private_name found = {0};
	if (has_prefix(text, "/home/")) {
		size_t user = strcspn(text + strlen("/home/"), "/ \t\n\"'\\,:;)");
		if (user > 0)
			found = (struct private_name){strlen("/home/") + user, "~"};
	}
	if (follows_word && *text != '/')
		return found;
	const struct prefix *prefix = NULL;
	for (size_t length = 1; text[length - 1]; length++) {
		prefix = hash_table_find(&redaction->prefixes, key_of(prefix, text[length - 1]),
					 NULL, NULL);
		if (!prefix)
			break;
		if (prefix->replacement && length > found.length && !is_in_word(text[length]))
			found = (struct private_name){length, prefix->replacement};
	}
	return found;
}

static void print_span(FILE *out, const struct redaction *redaction, const char *text,
		       const char *end)
{
	bool follows_word = false;
	while (text < end) {
		struct private_name name = name_at(redaction, text, follows_word);
		if (name.length > 0 && name.length <= (size_t)(end - text)) {
			fputs(name.replacement, out);
			text += name.length;
			follows_word = true;
			continue;
		}
		size_t escape = *text != '\\' ? 0 : text[1] == 'u' ? 6 : text[1] == 'x' ? 4 : 2;
		bool is_escape = escape > 0 && escape <= (size_t)(end - text);
		follows_word = !is_escape && is_in_word(*text);
		size_t length = is_escape ? escape : 1;
		fwrite(text, 1, length, out);
		text += length;
	}
}

/* Only the strings that are values, so that a host named `os` leaves the document its shape. */
static void print_json(FILE *out, const struct redaction *redaction, const char *json)
{
	for (const char *start; (start = strchr(json, '"'));) {
		const char *end = start + 1;
		while (*end && *end != '"')
			end += end[0] == '\\' && end[1] ? 2 : 1;
		end += *end == '"';
		fwrite(json, 1, (*end == ':' ? end : start) - json, out);
		if (*end != ':')
			print_span(out, redaction, start, end);
		json = end;
	}
	fputs(json, out);
}

struct redaction *redaction_for(const struct inputs *inputs)
{
	struct redaction *redaction = allocate(sizeof *redaction);
	for (size_t i = 0; i < inputs->count; i++)
		add_process(redaction, inputs_process(inputs, i));
	add_this_session(redaction);
	return redaction;
}

char *redacted_text(const struct redaction *redaction, const char *text)
{
	struct capture redacted;
	print_span(capture_start(&redacted), redaction, text, text + strlen(text));
	return capture_finish(&redacted);
}

void redaction_free(struct redaction *redaction)
{
	hash_table_free(&redaction->prefixes, free);
	free(redaction);
}

void print_redacted(void (*print)(struct view *view, struct inputs *inputs), struct view *view,
		    struct inputs *inputs)
{
	FILE *out = view->out;
	struct capture whole;
	view->out = capture_start(&whole);
	/* A colour's code would run into the word after it. */
	view->style = PLAIN_STYLE;
	print(view, inputs);
	view->out = out;
	char *text = capture_finish(&whole);

	struct redaction *redaction = redaction_for(inputs);
	const char *start = text;
	if (view->format == FORMAT_CSV) {
		start += strcspn(text, "\n");
		fwrite(text, 1, start - text, out);
	}
	if (view->format == FORMAT_JSON)
		print_json(out, redaction, text);
	else
		print_span(out, redaction, start, start + strlen(start));
	redaction_free(redaction);
	free(text);
}
