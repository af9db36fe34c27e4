/* What diag-analyze says about a trace. */
#ifndef DIAGTRACE_TEST_CALLS_H
#define DIAGTRACE_TEST_CALLS_H

#include <cjson/cJSON.h>
#include <stddef.h>

#include "text.h"

cJSON *parse_json(const char *text);
cJSON *parse_json_lines(const char *text); /* gives an array */

/* Adds --format json, and fails unless the status is 0: analyze_json("profile", "trace.bin"). */
#define analyze_json(...) parse_json(run_analyzer_for_json(LIST(__VA_ARGS__)))
const char *run_analyzer_for_json(const char *const *arguments);

/* The array of what `diag-analyze calls` prints for a trace or a folder. */
cJSON *read_calls(const char *input);

/* `path` is keys and array indexes with dots between, such as "profile.0.children". Only
 * json_find accepts that nothing is there. */
const cJSON *json_find(const cJSON *root, const char *path);
const cJSON *json_at(const cJSON *root, const char *path);
double json_number(const cJSON *root, const char *path);
const char *json_string(const cJSON *root, const char *path);

/* A pattern describes a call in words separated by spaces:
 *
 *	"  dgemm @lapack/liblapack.so transa=N alpha=[1,2] info=null .result=14 x3"
 *
 *	two leading spaces	for each level of depth
 *	dgemm			a glob for `name`
 *	@GLOB			`library` matches the glob from just after one of its slashes
 *	KEY=VALUE		an argument; VALUE is JSON, or a string without its quotes
 *	.PATH=VALUE		any other field, such as .symbol or .updated.n
 *	xN			N such calls in a row
 *
 * A call must have returned unless the pattern gives .ended. assert_calls fails unless the
 * patterns describe all the calls, in order. */
#define assert_calls(calls, ...) assert_call_list(calls, LIST(__VA_ARGS__))
void assert_call_list(const cJSON *calls, const char *const *patterns);

/* The calls that one pattern describes, at any depth. */
cJSON *select_calls(const cJSON *calls, const char *pattern);
size_t count_calls(const cJSON *calls, const char *pattern);

#endif
