#include "features/state/named_arguments.h"

#include "features/state/state_rule.h"
#include "record/load_args.h"

const struct catalog_arg *find_argument(const struct rule_call *call, const char *name)
{
	const struct catalog_function *function = call->spec->function;
	const struct catalog_arg *arg = catalog_args_of(function);
	for (const struct catalog_arg *end = arg + function->arg_count; arg < end; arg++)
		if (*catalog_text(arg->name) == *name && strcmp(catalog_text(arg->name), name) == 0)
			return arg;
	return NULL;
}

/* 0 if the call has no such argument. */
static int64_t value_of(const struct rule_call *call, const struct catalog_arg *arg)
{
	if (!arg)
		return 0;
	if (arg->passing == CATALOG_DERIVED)
		return state_rule_run(arg->state_rule, call).number;
	return state_rule_argument(arg - catalog_args_of(call->spec->function), call).number;
}

int64_t integer_named(const struct rule_call *call, const char *name)
{
	return value_of(call, find_argument(call, name));
}

struct integer_array array_named(const struct rule_call *call, const char *name)
{
	const struct catalog_arg *arg = find_argument(call, name);
	uint64_t address = (uint64_t)value_of(call, arg);
	if (!arg || address < LOWEST_ADDRESS)
		return (struct integer_array){0};
	return (struct integer_array){(const char *)address,
				      arg->type == CATALOG_I64 || (arg->type == CATALOG_INT &&
								   call->spec->integer_bits == 64)};
}

int64_t array_element(struct integer_array array, size_t index)
{
	if (!array.start)
		return 0;
	return array.is_wide ? READ_AS(int64_t, array.start + index * sizeof(int64_t))
			     : READ_AS(int32_t, array.start + index * sizeof(int32_t));
}
