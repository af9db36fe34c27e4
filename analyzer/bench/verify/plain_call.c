#include "bench/verify/plain_call.h"

#include "bench/job/defaults.h"
#include "bench/verify/call_values.h"
#include "common/catalog/replay_rules.h"

#include <math.h>

static void set_named(struct invocation *call, const char *prefix, const char *operand,
		      struct value value)
{
	char name[32];
	snprintf(name, sizeof name, "%s%s", prefix, operand);
	draft_set(&call->draft, draft_field(&call->draft, name), value);
}

/* A packed matrix has the vendor's private format, so the matrix that it was packed from takes its
 * place. */
static void unpack(const struct replay *replay, struct invocation *plain, unsigned index)
{
	const struct operand *packed = plain->operands[index];
	for (size_t i = 0; i < replay->earlier_count; i++) {
		const struct invocation *pack = replay->earlier[i];
		if (!invocation_uses(pack, packed))
			continue;
		plain->operands[index] = pack->operands[argument_index(pack, "src")];
		set_named(plain, "trans", packed->name,
			  invocation_input(pack, (unsigned)argument_index(pack, "trans")));
		set_named(plain, "ld", packed->name,
			  invocation_input(pack, (unsigned)argument_index(pack, "ld")));
	}
}

static void take_arguments(const struct replay *replay, const struct catalog_rule *rule,
			   struct invocation *plain)
{
	const struct invocation *call = replay->call;
	for (; rule->kind == RULE_SAME; rule++) {
		if (catalog_args_of(function_of(plain))[rule->arg].passing == CATALOG_ARRAY)
			plain->operands[rule->arg] = call->operands[rule->other];
		else
			draft_set(&plain->draft, plain->draft.arg_fields[rule->arg],
				  invocation_input(call, rule->other));
	}
	for (unsigned i = 0; i < function_of(plain)->arg_count; i++)
		if (plain->operands[i] && plain->operands[i]->sized_by)
			unpack(replay, plain, i);
	apply_defaults(&plain->draft);
	FOR_EACH_FIELD(field, call->draft.function->routine)
		if (field->role == FIELD_RESULT)
			FOR_EACH_FIELD(theirs, plain->draft.function->routine)
				if (theirs->role == FIELD_RESULT)
					draft_set(&plain->draft, theirs,
						  field_value(call->draft.function->routine, field,
							      call->draft.outputs));
}

static bool check_operands(const struct invocation *call, const struct invocation *plain,
			   struct problem *problem)
{
	for (unsigned i = 0; i < function_of(call)->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function_of(call))[i];
		const struct operand *operand = call->operands[i];
		if (arg->passing != CATALOG_ARRAY)
			continue;
		if (operand->given.count > 0 && !invocation_uses(plain, operand))
			return FAIL(problem, "the reference has nothing like %s", operand->name);
		if ((arg->direction & CATALOG_OUT) && operand->members.count > 1 &&
		    operand->members.stride < operand->members.length)
			return FAIL(problem, "the members of %s overlap", operand->name);
	}
	return true;
}

bool plain_call_of(const struct replay *replay, struct plain_call *plain, struct problem *problem)
{
	const struct invocation *call = replay->call;
	const struct catalog_rule *variant = catalog_find_rule(function_of(call), RULE_VARIANT);
	const struct catalog_rule *batch = catalog_find_rule(function_of(call), RULE_BATCH);
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(call->draft.function->routine, call->draft.inputs, numbers);
	if (!variant || catalog_evaluate(variant->first, numbers) == 0) {
		*plain = (struct plain_call){*call, 1};
		return !batch ||
		       FAIL(problem, "no ordinary routine does what %s does to each member",
			    call->draft.function->routine->name);
	}
	*plain = (struct plain_call){
		.call.entry = call->entry,
		.members = batch ? (size_t)fmax(catalog_evaluate(batch->first, numbers), 0) : 1};
	draft_start(&plain->call.draft, &catalog_functions[variant->other]);
	take_arguments(replay, variant + 1, &plain->call);
	return check_operands(call, &plain->call, problem) &&
	       (plain->members > 0 || FAIL(problem, "the batch is empty"));
}

void take_member(const struct plain_call *plain, size_t index, struct member *member)
{
	member->call = plain->call;
	for (unsigned i = 0; i < function_of(&plain->call)->arg_count; i++) {
		const struct operand *whole = plain->call.operands[i];
		if (!whole || whole->members.count == 0)
			continue;
		size_t offset = index * whole->members.stride * element_size(whole->type);
		member->operands[i] = (struct operand){
			whole->name,
			whole->type,
			.count = whole->members.length,
			.data = (char *)whole->data + offset,
			.saved = whole->saved ? (char *)whole->saved + offset : NULL,
		};
		member->call.operands[i] = &member->operands[i];
	}
}
