#include "bench/host/build.h"

#include "bench/base/narrow.h"
#include "bench/host/batch.h"
#include "bench/host/workspace.h"
#include "bench/job/defaults.h"
#include "common/base/allocate.h"
#include "common/catalog/replay_rules.h"

#include <math.h>

#define DEEPEST_PREPARATION 4

static struct fill fill_by_rule(const struct catalog_rule *rule, double *numbers)
{
	struct progression terms = progression_of(rule->second, numbers);
	if (rule->kind == RULE_VALUES)
		return (struct fill){FILL_SEQUENCE, .terms = terms};
	double count = catalog_evaluate(rule->first, numbers);
	return dominant_fill(terms, count > 0 ? (size_t)count : 0);
}

static bool refuse_extent(const struct routine *routine, const struct catalog_arg *arg,
			  struct problem *problem)
{
	return FAIL(problem, "%s cannot be replayed: the size of its array %s is not known",
		    routine->name, catalog_text(arg->name));
}

static bool make_room(struct operand *operand, double extent, struct problem *problem)
{
	if (!check_element_count(operand->name, extent, problem))
		return false;
	operand->lacks_size |= isnan(extent);
	operand->count = extent > (double)operand->count ? (size_t)extent : operand->count;
	return true;
}

/* A preparing call may share an array with the call that it prepares for. The array is then filled
 * as the preparing call needs, and is large enough for both. */
static bool add_operands(struct replay *replay, struct invocation *invocation,
			 struct problem *problem)
{
	const struct routine *routine = invocation->draft.function->routine;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, invocation->draft.inputs, numbers);
	for (unsigned i = 0; i < routine->catalog->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(routine->catalog)[i];
		const char *name = catalog_text(arg->name);
		if (arg->passing != CATALOG_ARRAY)
			continue;
		struct operand *operand = invocation->operands[i];
		if (!operand) {
			operand = invocation->operands[i] = allocate(sizeof *operand);
			*operand = (struct operand){name, invocation_type(invocation, arg->type),
						    .count = 1,
						    .is_restored = invocation == replay->call &&
								   arg->direction == CATALOG_INOUT};
			APPEND(replay->operands, replay->operand_count, operand);
		}
		double extent = catalog_evaluate(arg->extent, numbers);
		if (!divide_among_members(invocation, i, numbers, &extent, problem) ||
		    !make_room(operand, extent, problem))
			return false;
		if (operand->fill.kind == FILL_ZERO && (arg->direction & CATALOG_IN) &&
		    (is_floating(arg->type) || is_narrow(arg->type) || is_small_integer(arg->type)))
			operand->fill = (struct fill){FILL_RANDOM, .scale = 1};
	}
	for (const struct catalog_rule *rule = catalog_rules_of(routine->catalog); rule->kind;
	     rule++)
		if (rule->kind == RULE_VALUES || rule->kind == RULE_DOMINANT)
			invocation->operands[rule->arg]->fill = fill_by_rule(rule, numbers);
	return true;
}

static bool holds(const struct catalog_rule *rule, const struct call_draft *draft)
{
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(draft->function->routine, draft->inputs, numbers);
	return fabs(catalog_evaluate(rule->first, numbers)) > 0;
}

/* This comes before the check for missing arguments, since supplying them would not help. */
static bool check_replayable(const struct call_draft *draft, struct problem *problem)
{
	const struct routine *routine = draft->function->routine;
	for (const struct catalog_rule *rule = catalog_rules_of(routine->catalog); rule->kind;
	     rule++)
		if (rule->kind == RULE_REFUSE && holds(rule, draft))
			return FAIL(problem, "%s cannot be replayed: %s", routine->name,
				    catalog_text(rule->second));
	for (unsigned i = 0; i < routine->catalog->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(routine->catalog)[i];
		if (arg->passing == CATALOG_ARRAY && arg->extent == CATALOG_NO_EXPRESSION &&
		    arg->grouping != CATALOG_PER_MEMBER)
			return refuse_extent(routine, arg, problem);
	}
	return true;
}

static bool build_invocation(struct replay *replay, struct invocation *invocation, unsigned depth,
			     struct problem *problem);

/* Makes the call that a rule names. Its arguments come from the RULE_BIND and RULE_SHARE rules that
 * follow. */
static struct invocation *bind_call(const struct invocation *later, const struct catalog_rule *rule)
{
	struct invocation *earlier = allocate(sizeof *earlier);
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(later->draft.function->routine, later->draft.inputs, numbers);
	draft_start(&earlier->draft, &catalog_functions[rule->other]);
	for (rule++; rule->kind == RULE_BIND || rule->kind == RULE_SHARE; rule++) {
		if (rule->kind == RULE_BIND)
			set_from_number(&earlier->draft, rule->arg,
					catalog_evaluate(rule->first, numbers));
		else
			earlier->operands[rule->arg] = later->operands[rule->other];
	}
	return earlier;
}

static bool ask_size(const struct invocation *invocation, const struct catalog_rule *rule,
		     struct problem *problem)
{
	struct operand *operand = invocation->operands[rule->arg];
	struct invocation *query = operand->sized_by = bind_call(invocation, rule);
	if (!library_find(function_of(query), &query->entry, problem) ||
	    !invocation_load(query, problem))
		return false;
	invocation_call(query);
	operand->lacks_size = false;
	operand->fill.kind = FILL_ZERO;
	return make_room(operand,
			 ceil((double)query->result.returned / (double)element_size(operand->type)),
			 problem);
}

/* This must come last. A packed matrix's size is known only once the call that packs it has been
 * added. */
static bool check_sizes(const struct invocation *invocation, struct problem *problem)
{
	const struct routine *routine = invocation->draft.function->routine;
	for (unsigned i = 0; i < routine->catalog->arg_count; i++)
		if (invocation->operands[i] && invocation->operands[i]->lacks_size)
			return refuse_extent(routine, &catalog_args_of(routine->catalog)[i],
					     problem);
	return true;
}

static bool add_earlier_call(struct replay *replay, const struct invocation *later,
			     const struct catalog_rule *rule, unsigned depth,
			     struct problem *problem)
{
	struct invocation *earlier = bind_call(later, rule);
	bool built = build_invocation(replay, earlier, depth + 1, problem);
	APPEND(replay->earlier, replay->earlier_count, earlier);
	if (built || later != replay->call)
		return built;
	struct problem cause = *problem;
	return FAIL(problem, "%.60s cannot be replayed: to prepare its operands, %.*s",
		    later->draft.function->routine->name, (int)sizeof cause.text - 128, cause.text);
}

static bool build_invocation(struct replay *replay, struct invocation *invocation, unsigned depth,
			     struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	if (!check_groups(&invocation->draft, problem))
		return false;
	uint64_t defaulted = apply_defaults(&invocation->draft);
	uint64_t queried = 0;
	if (depth > DEEPEST_PREPARATION)
		return FAIL(problem, "the calls that prepare for %s go round in a circle",
			    catalog_text(function->name));
	if (!check_replayable(&invocation->draft, problem) ||
	    !library_find(function, &invocation->entry, problem) ||
	    !query_workspace(invocation, &queried, problem) ||
	    !add_group_operands(replay, invocation, problem) ||
	    !add_operands(replay, invocation, problem))
		return false;
	if (invocation == replay->call) {
		replay->defaulted = defaulted;
		replay->queried = queried;
	}
	for (const struct catalog_rule *rule = catalog_rules_of(function); rule->kind; rule++) {
		if (rule->kind == RULE_SIZED && !ask_size(invocation, rule, problem))
			return false;
		if (rule->kind == RULE_BEFORE && !replay->settings.has_data &&
		    holds(rule, &invocation->draft) &&
		    !add_earlier_call(replay, invocation, rule, depth, problem))
			return false;
	}
	return check_sizes(invocation, problem);
}

bool replay_build(struct replay *replay, const struct call_draft *line,
		  struct replay_settings settings, struct problem *problem)
{
	*replay = (struct replay){settings, .call = allocate(sizeof *replay->call)};
	replay->call->draft = *line;
	return build_invocation(replay, replay->call, 0, problem);
}
