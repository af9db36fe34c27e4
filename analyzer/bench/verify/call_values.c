#include "bench/verify/call_values.h"

#include <float.h>
#include <string.h>

double epsilon_of(enum catalog_type type)
{
	return type == CATALOG_F32 || type == CATALOG_C32 ? FLT_EPSILON : DBL_EPSILON;
}

double complex element_of(const void *data, enum catalog_type type, size_t index)
{
	switch (type) {
	case CATALOG_F32:
		return ((const float *)data)[index];
	case CATALOG_F64:
		return ((const double *)data)[index];
	case CATALOG_C32:
		return ((const float complex *)data)[index];
	case CATALOG_C64:
		return ((const double complex *)data)[index];
	default:
		return operand_element(&(struct operand){.type = type, .data = (void *)data},
				       index);
	}
}

void numbers_after(const struct invocation *call, double numbers[CATALOG_MAX_ARGS])
{
	const struct routine *routine = call->draft.function->routine;
	routine_numbers(routine, call->draft.inputs, numbers);
	FOR_EACH_FIELD(field, routine) {
		if (field->role == FIELD_INPUT || field->catalog_arg < 0 ||
		    field->type != FIELD_SIGNED)
			continue;
		numbers[field->catalog_arg] =
			(double)field_value(routine, field, call->draft.outputs).integer;
	}
}

int argument_index(const struct invocation *call, const char *name)
{
	const struct catalog_function *function = function_of(call);
	for (int i = 0; i < function->arg_count; i++)
		if (strcmp(catalog_text(catalog_args_of(function)[i].name), name) == 0)
			return i;
	return -1;
}
