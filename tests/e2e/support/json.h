#ifndef DIAGTRACE_TEST_JSON_H
#define DIAGTRACE_TEST_JSON_H

#include <cjson/cJSON.h>

cJSON *parse_json(const char *text);
cJSON *parse_json_lines(const char *text);  /* gives an array */
cJSON *parse_quoted_json(const char *text); /* which has single quotes in place of double ones */

/* `path` is keys and array indexes with dots between, such as "profile.0.children". Only
 * json_find accepts that nothing is there. */
const cJSON *json_find(const cJSON *root, const char *path);
const cJSON *json_at(const cJSON *root, const char *path);
double json_number(const cJSON *root, const char *path);
const char *json_string(const cJSON *root, const char *path);

void assert_number(const cJSON *root, const char *path, double expected);
void assert_string(const cJSON *root, const char *path, const char *expected);

/* Fails unless the value is null or absent. */
void assert_unknown(const cJSON *root, const char *path);

/* `expected` has single quotes. Objects may have more keys than it. */
void assert_json(const cJSON *actual, const char *expected);

/* For a list of profile nodes, shapes or bench lines. only_named gives the one item with this name,
 * and calls_named adds up the calls of every item that has it. */
const cJSON *only_named(const cJSON *list, const char *name);
double calls_named(const cJSON *list, const char *name);

#endif
