#include "json.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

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

cJSON *parse_quoted_json(const char *text)
{
	char *json = formatted("%s", text);

	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	return parse_json(json);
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

void assert_number(const cJSON *root, const char *path, double expected)
{
	cr_assert(json_number(root, path) == expected, "%s is not %.17g in %.2000s", path, expected,
		  cJSON_PrintUnformatted(root));
}

void assert_string(const cJSON *root, const char *path, const char *expected)
{
	cr_assert(strcmp(json_string(root, path), expected) == 0, "%s is not %s in %.2000s", path,
		  expected, cJSON_PrintUnformatted(root));
}

void assert_unknown(const cJSON *root, const char *path)
{
	const cJSON *value = json_find(root, path);

	cr_assert(!value || cJSON_IsNull(value), "%s should be unknown in %.2000s", path,
		  cJSON_PrintUnformatted(root));
}

static bool includes(const cJSON *actual, const cJSON *expected)
{
	if (!actual || !expected->child)
		return cJSON_Compare(actual, expected, true);
	if (actual->type != expected->type ||
	    (cJSON_IsArray(actual) && cJSON_GetArraySize(actual) != cJSON_GetArraySize(expected)))
		return false;

	const cJSON *part;
	int index = 0;

	cJSON_ArrayForEach(part, expected)
		if (!includes(part->string ? cJSON_GetObjectItemCaseSensitive(actual, part->string)
					   : cJSON_GetArrayItem(actual, index++),
			      part))
			return false;
	return true;
}

void assert_json(const cJSON *actual, const char *expected)
{
	cr_assert(includes(actual, parse_quoted_json(expected)), "expected:\n%s\nbut got:\n%.3000s",
		  expected, cJSON_PrintUnformatted(actual));
}

const cJSON *only_named(const cJSON *list, const char *name)
{
	const cJSON *found = NULL;
	const cJSON *item;
	size_t count = 0;

	cJSON_ArrayForEach(item, list) {
		if (strcmp(json_string(item, "name"), name) == 0) {
			found = item;
			count++;
		}
	}
	cr_assert(count == 1, "%zu are named %s in %.3000s", count, name,
		  cJSON_PrintUnformatted(list));
	return found;
}

double calls_named(const cJSON *list, const char *name)
{
	const cJSON *item;
	double calls = 0;

	cJSON_ArrayForEach(item, list)
		if (strcmp(json_string(item, "name"), name) == 0)
			calls += json_number(item, "calls");
	return calls;
}
