/* A live call's arguments by name, for a builtin that serves functions of several forms. */
#ifndef DIAGTRACE_FEATURES_STATE_NAMED_ARGUMENTS_H
#define DIAGTRACE_FEATURES_STATE_NAMED_ARGUMENTS_H

#include "features/state/rule_value.h"

struct integer_array {
	const char *start; /* NULL if the call has no such argument, or passed none */
	bool is_wide;
};

/* NULL if the call has no such argument. */
const struct catalog_arg *find_argument(const struct rule_call *call, const char *name);

/* 0 if the call has no such argument. */
int64_t integer_named(const struct rule_call *call, const char *name);

struct integer_array array_named(const struct rule_call *call, const char *name);

/* 0 if there is no array. */
int64_t array_element(struct integer_array array, size_t index);

#endif
