#include "bench/host/arguments.h"

#include "bench/base/rejection.h"
#include "common/base/allocate.h"
#include "common/catalog/replay_rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough for every answer: some routines put a second size, or block sizes, after the first. */
#define QUERY_ELEMENTS 16

static bool is_unknown_input(const struct call_draft *draft, const struct field *field)
{
	const struct routine *routine = draft->function->routine;
	return field && field_is_in_shape(routine, field) &&
	       field_value(routine, field, draft->inputs).kind == VALUE_UNKNOWN;
}

bool set_from_number(struct call_draft *draft, unsigned index, double number)
{
	const struct field *field = draft->arg_fields[index];
	if (!field || !(fabs(number) < (double)INT64_MAX))
		return false;
	if (field->type == FIELD_LETTER)
		return draft_set(draft, field,
				 (struct value){VALUE_LETTER, .integer = (int64_t)number});
	return draft_set(draft, field, (struct value){VALUE_REAL, .real = number}) ||
	       draft_set(draft, field, integer_value((int64_t)number));
}

/* One default may depend on another, as a leading dimension does on a transposition. */
uint64_t apply_defaults(struct call_draft *draft)
{
	const struct routine *routine = draft->function->routine;
	uint64_t applied = 0;
	for (bool progress = true; progress;) {
		double numbers[CATALOG_MAX_ARGS];
		routine_numbers(routine, draft->inputs, numbers);
		progress = false;
		for (const struct catalog_rule *rule = catalog_rules_of(routine->catalog);
		     rule->kind; rule++) {
			const struct field *field =
				rule->kind == RULE_DEFAULT ? draft->arg_fields[rule->arg] : NULL;
			if (is_unknown_input(draft, field) &&
			    set_from_number(draft, rule->arg,
					    catalog_evaluate(rule->first, numbers))) {
				applied |= (uint64_t)1 << field->word;
				progress = true;
			}
		}
	}
	return applied;
}

static uint64_t words_with_defaults(const struct call_draft *draft)
{
	uint64_t words = 0;
	for (const struct catalog_rule *rule = catalog_rules_of(draft->function->routine->catalog);
	     rule->kind; rule++)
		if (rule->kind == RULE_DEFAULT &&
		    is_unknown_input(draft, draft->arg_fields[rule->arg]))
			words |= (uint64_t)1 << draft->arg_fields[rule->arg]->word;
	return words;
}

static bool has_all_but(const struct call_draft *draft, uint64_t spared, struct problem *problem)
{
	const struct routine *routine = draft->function->routine;
	char names[sizeof problem->text / 2] = "";
	FOR_EACH_FIELD(field, routine)
		if (is_unknown_input(draft, field) && !(spared >> field->word & 1))
			snprintf(names + strlen(names), sizeof names - strlen(names), " --%s",
				 field->name);
	return !*names || FAIL(problem, "%s needs%s", routine->name, names);
}

/* A default is usually missing only because what it is made from is. */
bool check_arguments(const struct call_draft *draft, uint64_t spared, struct problem *problem)
{
	return has_all_but(draft, spared | words_with_defaults(draft), problem) &&
	       has_all_but(draft, spared, problem);
}

/* The array that an unknown size is the extent of, if setting that size to -1 makes a query. */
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

/* If the library rejects the query it will reject the call too, and that is the result. A size
 * that comes back as a float may have been rounded down. */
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
