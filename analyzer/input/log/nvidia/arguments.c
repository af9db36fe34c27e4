#include "input/log/nvidia/arguments.h"

#include "common/base/count.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <string.h>

const struct field *logged_argument(const struct call_draft *draft, struct span name,
				    unsigned position)
{
	const struct catalog_function *function = draft->function->routine->catalog;
	const struct catalog_arg *args = catalog_args_of(function);
	unsigned index = 0;
	while (index < function->arg_count &&
	       !span_is_in_any_case(name, catalog_text(args[index].name)))
		index++;
	if (index == function->arg_count &&
	    (position >= index || args[position].passing == CATALOG_DERIVED))
		return NULL;
	const struct field *field =
		draft->arg_fields[index < function->arg_count ? index : position];
	return field && field->role == FIELD_INPUT ? field : NULL;
}

/* Without `algo` the call is the same but for the library's choice of kernel. */
bool has_all_it_needs(const struct call_draft *draft)
{
	const struct routine *routine = draft->function->routine;
	if (routine->catalog->flags & CATALOG_NO_BENCH)
		return true;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field) &&
		    catalog_args_of(routine->catalog)[field->catalog_arg].passing ==
			    CATALOG_BY_VALUE &&
		    field_value(routine, field, draft->inputs).kind == VALUE_UNKNOWN &&
		    strcmp(field->name, "algo") != 0)
			return false;
	return true;
}

bool start_unknown_function(struct named_call *call, struct log *log, struct span name,
			    const char *family)
{
	for (size_t i = 0; i < name.length; i++)
		if (!isalnum((uint8_t)name.start[i]) && name.start[i] != '_')
			return false;
	return named_call_start(call, log, name, family);
}

void add_unknown_argument(struct named_call *call, struct span name, struct span value)
{
	if (value.length > 0 && !has_prefix(value.start, "0x") &&
	    !has_prefix(value.start, "POINTER"))
		named_call_add_text(call, name, value);
}

const struct call_draft *finish_unknown_function(struct named_call *call)
{
	static const char *const marks[] = {"Create", "Destroy", "Get",
					    "Set",    "Logger",	 "_bufferSize"};

	for (size_t i = 0; i < COUNT(marks); i++) {
		const char *mark = strstr(call->name, marks[i]);
		if (mark && !islower((uint8_t)mark[strlen(marks[i])])) {
			draft_start_uncatalogued(&call->draft, span_of(call->name), call->family);
			return &call->draft;
		}
	}
	return named_call_finish(call);
}
