#include "bench/host/workspace.h"

#include "bench/base/rejection.h"
#include "bench/job/defaults.h"
#include "common/base/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room for a query's answer. Some routines put a second size, or block sizes, after the first. */
#define QUERY_ELEMENTS 16

/* If argument `index` is an unknown size that -1 turns into a query, such as lwork, gives the index
 * of the array that it sizes. Otherwise gives -1. */
static int array_sized_by(const struct call_draft *draft, unsigned index)
{
	const struct routine *routine = draft->function->routine;
	const struct catalog_function *function = routine->catalog;
	double numbers[CATALOG_MAX_ARGS];
	for (unsigned i = 0; i < function->arg_count; i++)
		numbers[i] = i == index ? -1 : NAN;
	if (!is_unknown_input(draft, draft->arg_fields[index]) ||
	    catalog_evaluate(function->query, numbers) != 1)
		return -1;
	const double size = 1e6;
	numbers[index] = size;
	for (unsigned i = 0; i < function->arg_count; i++)
		if (catalog_evaluate(catalog_args_of(function)[i].extent, numbers) == size)
			return (int)i;
	return -1;
}

static bool ask(struct invocation *query, struct operand *arrays, struct problem *problem)
{
	const struct catalog_function *function = function_of(query);
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->passing != CATALOG_ARRAY)
			continue;
		/* Untouched pages cost nothing, and some routines read an array in a query. */
		double numbers[CATALOG_MAX_ARGS];
		routine_numbers(query->draft.function->routine, query->draft.inputs, numbers);
		double extent = catalog_evaluate(arg->extent, numbers);
		arrays[i] = (struct operand){
			catalog_text(arg->name), invocation_type(query, arg->type),
			.count =
				QUERY_ELEMENTS + (extent > 0 && extent < 1e9 ? (size_t)extent : 0)};
		query->operands[i] = &arrays[i];
		if (!operand_allocate(&arrays[i], false, problem))
			return false;
	}
	if (!invocation_load(query, problem))
		return false;
	invocation_call(query);
	last_rejection.position = 0;
	return true;
}

/* A rejected query is no error here: the library will reject the call too, and that is the job's
 * result. A size that comes back as a float may have been rounded down, so it is raised. */
bool query_workspace(struct invocation *invocation, uint64_t *queried, struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	struct invocation *query = memcpy(allocate(sizeof *query), invocation, sizeof *query);
	struct operand arrays[CATALOG_MAX_ARGS] = {0};
	int answers[CATALOG_MAX_ARGS];
	unsigned count = function->arg_count;
	for (unsigned i = 0; i < count; i++) {
		answers[i] = array_sized_by(&invocation->draft, i);
		if (answers[i] >= 0 && set_from_number(&query->draft, i, -1))
			*queried |= (uint64_t)1 << invocation->draft.arg_fields[i]->word;
	}
	bool asked = check_arguments(&query->draft, 0, problem) &&
		     (*queried == 0 || ask(query, arrays, problem));
	for (unsigned i = 0; i < count && asked; i++) {
		if (answers[i] < 0)
			continue;
		const struct operand *answer = &arrays[answers[i]];
		double size = operand_element(answer, 0);
		bool is_rounded = (answer->type == CATALOG_F32 || answer->type == CATALOG_C32) &&
				  size >= 0x1p24;
		set_from_number(&invocation->draft, i,
				fmax(1, is_rounded ? nextafterf((float)size, INFINITY) : size));
	}
	for (unsigned i = 0; i < count; i++)
		operand_free(&arrays[i]);
	free(query);
	return asked;
}
