/* What diag-analyze says about a trace. */
#ifndef DIAGTRACE_TEST_CALLS_H
#define DIAGTRACE_TEST_CALLS_H

#include <stddef.h>

#include "json.h"
#include "text.h"

/* Adds --format json, and fails unless the status is 0: analyze_json("profile", "trace.bin"). */
#define analyze_json(...) parse_json(run_analyzer_for_json(LIST(__VA_ARGS__)))
const char *run_analyzer_for_json(const char *const *arguments);

/* The array of what `diag-analyze calls` prints for a trace or a folder. */
cJSON *read_calls(const char *input);

/* The calls that the program made itself. What lies beneath them varies with the library. */
cJSON *read_own_calls(const char *input);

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

/* Fails unless the pattern describes exactly so many calls. */
void assert_count(const cJSON *calls, const char *pattern, size_t expected);

#endif
