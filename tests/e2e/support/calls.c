#include "calls.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

#define CALLS_SHOWN 40

cJSON *parse_json(const char *text)
{
	cJSON *value = cJSON_ParseWithOpts(text, NULL, true);

	cr_assert(value, "not JSON:\n%s", text);
	return value;
}

cJSON *parse_json_lines(const char *text)
{
	cJSON *values = cJSON_CreateArray();

	while (*text) {
		const char *line_end = strchrnul(text, '\n');
		const char *value_end = NULL;
		int length = (int)(line_end - text);
		cJSON *value = cJSON_ParseWithLengthOpts(text, (size_t)length, &value_end, false);

		/* Criterion reports even an assertion that holds, which is slow for every line. */
		if (!value || value_end != line_end || !*line_end)
			cr_assert_fail("not a line of JSON: %.*s", length, text);
		cJSON_AddItemToArray(values, value);
		text = line_end + 1;
	}
	return values;
}

const char *run_analyzer_for_json(const char *const *arguments)
{
	const char *all[32] = {arguments[0], "--format", "json"};

	for (size_t i = 1; arguments[i]; i++) {
		cr_assert(i + 3 < sizeof(all) / sizeof(*all), "too many arguments");
		all[i + 2] = arguments[i];
	}

	struct outcome outcome = run_analyzer(all);

	cr_assert(outcome.status == 0, "diag-analyze %s gave status %d:\n%s", arguments[0],
		  outcome.status, outcome.err);
	return outcome.out;
}

cJSON *read_calls(const char *input)
{
	return parse_json_lines(run_analyzer_for_json(LIST("calls", input)));
}

const cJSON *json_find(const cJSON *root, const char *path)
{
	while (root && *path) {
		size_t length = strcspn(path, ".");
		char *key = strndup(path, length);

		root = cJSON_IsArray(root) && isdigit((unsigned char)*path)
			       ? cJSON_GetArrayItem(root, (int)strtol(key, NULL, 10))
			       : cJSON_GetObjectItemCaseSensitive(root, key);
		free(key);
		path += length + (path[length] == '.');
	}
	return root;
}

const cJSON *json_at(const cJSON *root, const char *path)
{
	const cJSON *value = json_find(root, path);

	if (!value)
		cr_assert_fail("no %s in %.2000s", path, cJSON_PrintUnformatted(root));
	return value;
}

double json_number(const cJSON *root, const char *path)
{
	const cJSON *value = json_at(root, path);

	if (!cJSON_IsNumber(value))
		cr_assert_fail("%s is not a number in %.2000s", path, cJSON_PrintUnformatted(root));
	return cJSON_GetNumberValue(value);
}

const char *json_string(const cJSON *root, const char *path)
{
	const cJSON *value = json_at(root, path);

	if (!cJSON_IsString(value))
		cr_assert_fail("%s is not a string in %.2000s", path, cJSON_PrintUnformatted(root));
	return cJSON_GetStringValue(value);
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
