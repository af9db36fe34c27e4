#include "bench/host/batch.h"

#include "common/base/allocate.h"
#include "common/catalog/replay_rules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MOST_GROUPS (1 << 24)

static int64_t groups_of(const struct call_draft *draft)
{
	const struct routine *routine = draft->function->routine;
	int index = catalog_group_count_arg(routine->catalog);
	return index < 0 ? 0
			 : field_value(routine, draft->arg_fields[index], draft->inputs).integer;
}

bool check_groups(const struct call_draft *draft, struct problem *problem)
{
	const struct routine *routine = draft->function->routine;
	char names[sizeof problem->text / 2] = "";
	int64_t groups = groups_of(draft);
	if (groups > MOST_GROUPS)
		return FAIL(problem, "impossible size: %" PRId64 " groups", groups);
	for (unsigned i = 0; i < routine->catalog->arg_count && groups > 1; i++) {
		const struct field *field = draft->arg_fields[i];
		if (catalog_args_of(routine->catalog)[i].grouping == CATALOG_PER_GROUP &&
		    field_value(routine, field, draft->inputs).kind == VALUE_UNKNOWN)
			snprintf(names + strlen(names), sizeof names - strlen(names), " --%s",
				 field->name);
	}
	return !*names || FAIL(problem,
			       "%s cannot be replayed: the line has no value that all %" PRId64
			       " groups share for%s",
			       routine->name, groups, names);
}

bool add_group_operands(struct replay *replay, struct invocation *invocation,
			struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	int64_t groups = groups_of(&invocation->draft);
	for (unsigned i = 0; i < function->arg_count && groups > 1; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		const char *name = catalog_text(arg->name);
		enum catalog_type type = invocation_type(invocation, arg->type);
		union scalar scalar;
		if (arg->grouping != CATALOG_PER_GROUP)
			continue;
		if (!load_scalar(&scalar, type, invocation_input(invocation, i), name, problem))
			return false;
		char *bytes = allocate((size_t)groups * element_size(type));
		for (int64_t group = 0; group < groups; group++)
			memcpy(bytes + group * element_size(type), &scalar, element_size(type));
		struct operand *operand = invocation->operands[i] = allocate(sizeof *operand);
		*operand = (struct operand){name, type, .count = (size_t)groups,
					    .given = {bytes, .count = (size_t)groups}};
		APPEND(replay->operands, replay->operand_count, operand);
	}
	return true;
}

bool divide_among_members(struct invocation *invocation, unsigned index, const double *numbers,
			  double *extent, struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	const struct catalog_rule *rule = catalog_rules_of(function);
	while (rule->kind && !(rule->kind == RULE_MEMBERS && rule->arg == index))
		rule++;
	if (!rule->kind)
		return true;
	struct operand *operand = invocation->operands[index];
	double count =
		fmax(catalog_evaluate(catalog_find_rule(function, RULE_BATCH)->first, numbers), 0);
	double length = catalog_evaluate(rule->first, numbers);
	double stride = catalog_evaluate(rule->second, numbers);
	if (stride < 0)
		return FAIL(problem, "%s cannot be replayed: %s has a negative stride",
			    catalog_text(function->name), operand->name);
	if (!(count <= MOST_ELEMENTS && length <= MOST_ELEMENTS && stride <= MOST_ELEMENTS))
		return FAIL(problem, "impossible size: %s would have %.3g members of %.3g elements",
			    operand->name, count, fmax(length, stride));
	operand->members = (struct members){(size_t)count, (size_t)fmax(length, 0), (size_t)stride};
	operand->is_list = catalog_args_of(function)[index].grouping == CATALOG_PER_MEMBER;
	*extent = count > 0 ? (count - 1) * stride + length : 0;
	return true;
}
