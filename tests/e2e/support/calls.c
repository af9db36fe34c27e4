#include "calls.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

#define CALLS_SHOWN 40

const char *run_analyzer_for_json(const char *const *arguments)
{
	struct outcome outcome =
		run_analyzer(joined_lists(LIST(arguments[0], "--format", "json"), arguments + 1));

	cr_assert(outcome.status == 0, "diag-analyze %s gave status %d:\n%s", arguments[0],
		  outcome.status, outcome.err);
	return outcome.out;
}

cJSON *read_calls(const char *input)
{
	return parse_json_lines(run_analyzer_for_json(LIST("calls", input)));
}

cJSON *read_own_calls(const char *input)
{
	return parse_json_lines(run_analyzer_for_json(LIST("calls", "--levels", "1", input)));
}

struct pattern {
	const char *name;
	const char *library;
	cJSON *fields; /* values by their paths */
	int depth;
	long repeats;
};

static void add_field(struct pattern *pattern, const char *word, const char *value)
{
	int length = (int)(value - word) - 1;
	const char *path = word[0] == '.' ? formatted("%.*s", length - 1, word + 1)
					  : formatted("args.%.*s", length, word);
	cJSON *parsed = cJSON_ParseWithOpts(value, NULL, true);

	cJSON_AddItemToObject(pattern->fields, path, parsed ? parsed : cJSON_CreateString(value));
}

static struct pattern parse_pattern(const char *text)
{
	char *rest;
	struct pattern pattern = {
		.name = strtok_r(formatted("%s", text), " ", &rest),
		.library = "*",
		.fields = cJSON_CreateObject(),
		.depth = (int)strspn(text, " ") / 2,
		.repeats = 1,
	};

	for (const char *word; (word = strtok_r(NULL, " ", &rest));) {
		const char *equals = strchr(word, '=');

		if (word[0] == '@')
			pattern.library = formatted("*/%s*", word + 1);
		else if (equals)
			add_field(&pattern, word, equals + 1);
		else if (word[0] == 'x' && isdigit((unsigned char)word[1]))
			pattern.repeats = strtol(word + 1, NULL, 10);
		else
			cr_assert_fail("cannot read \"%s\" in the pattern \"%s\"", word, text);
	}
	if (!cJSON_HasObjectItem(pattern.fields, "ended"))
		cJSON_AddStringToObject(pattern.fields, "ended", "returned");
	return pattern;
}

/* A log does not say which library served a call. */
static const char *library_of(const cJSON *call)
{
	return cJSON_IsNull(json_at(call, "library")) ? "" : json_string(call, "library");
}

static bool matches(const cJSON *call, const struct pattern *pattern)
{
	const cJSON *field;

	if (fnmatch(pattern->name, json_string(call, "name"), 0) != 0 ||
	    fnmatch(pattern->library, library_of(call), 0) != 0)
		return false;
	cJSON_ArrayForEach(field, pattern->fields)
		if (!cJSON_Compare(json_find(call, field->string), field, true))
			return false;
	return true;
}

static const char *outline(const cJSON *calls)
{
	const char *text = formatted("%d calls:\n", cJSON_GetArraySize(calls));
	const cJSON *call = calls->child;

	for (int shown = 0; call && shown < CALLS_SHOWN; shown++, call = call->next)
		text = formatted("%s%*s%s @%s %s\n", text, 2 * (int)json_number(call, "depth"), "",
				 json_string(call, "name"), basename(library_of(call)),
				 cJSON_PrintUnformatted(json_at(call, "args")));
	return text;
}

void assert_call_list(const cJSON *calls, const char *const *patterns)
{
	const cJSON *call = calls->child;
	size_t number = 1;

	for (; *patterns; patterns++) {
		struct pattern pattern = parse_pattern(*patterns);

		cJSON_AddNumberToObject(pattern.fields, "depth", pattern.depth);
		for (long i = 0; i < pattern.repeats; i++, number++) {
			if (!call || !matches(call, &pattern)) {
				cr_assert_fail("call %zu should be \"%s\" but is %s\n%s", number,
					       *patterns,
					       call ? cJSON_PrintUnformatted(call) : "missing",
					       outline(calls));
				return;
			}
			call = call->next;
		}
	}
	cr_assert(!call, "expected only %zu of %s", number - 1, outline(calls));
}

cJSON *select_calls(const cJSON *calls, const char *pattern)
{
	struct pattern parsed = parse_pattern(pattern);
	cJSON *selected = cJSON_CreateArray();
	cJSON *call;

	cJSON_ArrayForEach(call, calls)
		if (matches(call, &parsed))
			cJSON_AddItemReferenceToArray(selected, call);
	return selected;
}

size_t count_calls(const cJSON *calls, const char *pattern)
{
	return (size_t)cJSON_GetArraySize(select_calls(calls, pattern));
}

void assert_count(const cJSON *calls, const char *pattern, size_t expected)
{
	size_t count = count_calls(calls, pattern);

	cr_assert(count == expected, "%zu calls are \"%s\", not %zu", count, pattern, expected);
}
