#include "common/client/bench_parse.h"

#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define SHELL_SYNTAX "$`;&|<>()*?[{"

/* Each of these reads from `*in`, writes at `*out` and moves both on. */
static bool unquote(char **in, char **out, char quote, const char *forbidden)
{
	for (; **in != quote; (*in)++) {
		if (!**in || strchr(forbidden, **in))
			return false;
		*(*out)++ = **in;
	}
	(*in)++;
	return true;
}

/* Only the escape that print_shell_word writes. */
static bool unescape(char **in, char **out)
{
	while (**in != '\'') {
		const char *c = *in;
		bool escaped = c[0] == '\\';
		if (!*c || (escaped &&
			    !(c[1] == 'x' && isxdigit((uint8_t)c[2]) && isxdigit((uint8_t)c[3]))))
			return false;
		*in += escaped ? 4 : 1;
		*(*out)++ = (char)(escaped ? strtol((char[]){c[2], c[3], '\0'}, NULL, 16) : *c);
	}
	(*in)++;
	return true;
}

static bool read_word(char **in, char *out)
{
	bool sound = true;
	while (sound && **in && !strchr(BLANKS, **in)) {
		char c = *(*in)++;
		if (c == '\'' || c == '"') {
			sound = unquote(in, &out, c, c == '"' ? "$`\\" : "");
		} else if (c == '$' && **in == '\'') {
			(*in)++;
			sound = unescape(in, &out);
		} else if (c == '\\' && **in) {
			*out++ = *(*in)++;
		} else {
			sound = c != '\\' && !strchr(SHELL_SYNTAX, c);
			*out++ = c;
		}
	}
	*in += **in != '\0';
	*out = '\0';
	return sound;
}

bool split_command(char *line, struct command_words *command)
{
	command->count = 0;
	for (line += strspn(line, BLANKS); *line && *line != '#'; line += strspn(line, BLANKS)) {
		if (command->count == MAX_COMMAND_WORDS)
			return false;
		command->words[command->count++] = line;
		if (!read_word(&line, line))
			return false;
	}
	command->words[command->count] = NULL;
	command->comment = *line ? line + 1 : NULL;
	return true;
}

bool parse_duration(struct span text, uint64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};

	for (size_t i = 0; i < COUNT(units); i++) {
		size_t length = strlen(units[i].name);
		double count;
		if (text.length <= length ||
		    memcmp(text.start + text.length - length, units[i].name, length) != 0)
			continue;
		if (!span_to_real((struct span){text.start, text.length - length}, &count) ||
		    !(count >= 0 && count * units[i].ns < (double)INT64_MAX))
			return false;
		*ns = (uint64_t)(count * units[i].ns + 0.5);
		return true;
	}
	return false;
}

static struct span comment_value(const char *comment, const char *key)
{
	for (const char *at = comment; at && (at = strstr(at, key)); at++)
		if (at == comment || at[-1] == ' ')
			return (struct span){at + strlen(key), strcspn(at + strlen(key), BLANKS)};
	return span_of("");
}

struct bench_totals parse_bench_comment(const char *comment)
{
	struct bench_totals totals = {.calls = 1, .level = 1};
	int64_t number;
	if (!span_to_integer(comment_value(comment, "calls="), &number) || number < 0)
		return totals;
	totals.calls = (uint64_t)number;
	if (span_to_integer(comment_value(comment, "level="), &number) && number > 1 &&
	    number <= TRACE_MAX_DEPTH)
		totals.level = (uint32_t)number;
	parse_duration(comment_value(comment, "total="), &totals.total_ns);
	parse_duration(comment_value(comment, "device="), &totals.device_ns);
	totals.may_be_cut = span_is(comment_value(comment, "may_be_cut="), "1");
	return totals;
}

uint64_t forget_unknown(struct call_draft *draft, const char *comment)
{
	struct span list = comment_value(comment, "unknown=");
	uint64_t words = 0;
	for (size_t at = 0; at < list.length;) {
		struct span name = {list.start + at, strcspn(list.start + at, "," BLANKS)};
		const struct field *field = routine_field(draft->function->routine, name);
		if (field && field->role == FIELD_INPUT) {
			draft_set(draft, field, (struct value){.kind = VALUE_UNKNOWN});
			words |= (uint64_t)1 << field->word;
		}
		at += name.length + 1;
	}
	return words;
}

const char *left_out_by_comment(const struct routine *routine, const char *comment)
{
	struct span list = comment_value(comment, "unknown=");
	for (size_t at = 0; at < list.length;) {
		struct span name = {list.start + at, strcspn(list.start + at, "," BLANKS)};
		if (!routine || !routine_field(routine, name))
			return intern(name.start, list.length - at);
		at += name.length + 1;
	}
	return NULL;
}

const char *parse_own_argument(struct call_draft *draft, const char *flag, const char *value)
{
	const struct routine *routine = draft->function->routine;
	if (!skip_prefix(&flag, "--"))
		return "expected a flag";
	skip_prefix(&flag, OWN_OPTION_PREFIX);
	const struct field *field = draft_field(draft, flag);
	if (!field || !field_is_in_shape(routine, field))
		return "no such argument";
	if (!value)
		return "a value must follow";
	return draft_parse(draft, field, span_of(value)) ? NULL
							 : "not a value of that argument's type";
}
