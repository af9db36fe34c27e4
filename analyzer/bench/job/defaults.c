#include "bench/job/defaults.h"

#include "common/catalog/replay_rules.h"

#include <math.h>
#include <string.h>

bool is_unknown_input(const struct call_draft *draft, const struct field *field)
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

uint64_t apply_default_text(struct call_draft *draft, const char *name, const char *text)
{
	const struct field *field = draft_field(draft, name);
	if (!is_unknown_input(draft, field) || field->type != FIELD_TEXT)
		return 0;
	draft_set(draft, field, text_value(text));
	draft->inputs[field->word] = (uintptr_t)text;
	return (uint64_t)1 << field->word;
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

/* Arguments with no default are reported first. One that has a default is usually missing only
 * because the default depends on them. */
bool check_arguments(const struct call_draft *draft, uint64_t spared, struct problem *problem)
{
	return has_all_but(draft, spared | words_with_defaults(draft), problem) &&
	       has_all_but(draft, spared, problem);
}
