#include "bench/gpu/build.h"

#include "bench/gpu/convolution.h"
#include "bench/gpu/descriptors.h"
#include "bench/gpu/fft_plan.h"
#include "bench/job/defaults.h"
#include "common/base/allocate.h"
#include "common/call/transform.h"
#include "common/catalog/device_rules.h"
#include "common/catalog/replay_rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INTEGER_SCALE 8

#define FOR_EACH_RULE(each, function) \
	for (const struct device_rule *(each) = device_rules_of(function); (each)->kind; (each)++)

/* The timed call, or one that prepares for it. */
struct pending_call {
	struct call_draft *draft;
	struct step *step;
	double numbers[CATALOG_MAX_ARGS];
	bool is_timed;
};

static const char *name_of(const struct catalog_function *function, unsigned index)
{
	return catalog_text(catalog_args_of(function)[index].name);
}

static struct value input_of(const struct call_draft *draft, unsigned index)
{
	const struct field *field = draft->arg_fields[index];
	return field && field_is_in_shape(draft->function->routine, field)
		       ? field_value(draft->function->routine, field, draft->inputs)
		       : (struct value){.kind = VALUE_UNKNOWN};
}

static const struct device_rule *find_rule(const struct catalog_function *function,
					   enum device_rule_kind kind, unsigned index)
{
	FOR_EACH_RULE(rule, function)
	if (rule->kind == kind && rule->arg == index)
		return rule;
	return NULL;
}

static bool is_pointer(const struct catalog_arg *arg)
{
	return arg->passing != CATALOG_BY_VALUE || arg->type == CATALOG_POINTER ||
	       arg->type == CATALOG_HANDLE;
}

static bool check_described(const struct catalog_function *function, struct problem *problem)
{
	const char *name = catalog_text(function->name);
	if (!device_rules_of(function)->kind || passed_count(function) > MOST_GPU_ARGUMENTS)
		return FAIL(problem,
			    "%s cannot be replayed: of GPU calls, only cublasLtMatmul, cuFFT's "
			    "executions, cuDNN's older convolutions and those on a cuBLAS or "
			    "cusolverDn handle can",
			    name);
	if (find_rule(function, DEVICE_DESCRIPTORS, 0))
		return true;
	for (unsigned i = 0; i < passed_count(function); i++)
		if (is_pointer(&catalog_args_of(function)[i]) &&
		    !find_rule(function, DEVICE_OPERAND, i) &&
		    !find_rule(function, DEVICE_OBJECT, i))
			return FAIL(problem, "%s cannot be replayed: no line describes its %s",
				    name, name_of(function, i));
	return true;
}

/* Applies defaults until none is left, since one may depend on another. Gives a bit for each input
 * word that it set. */
static uint64_t complete(struct pending_call *call)
{
	struct call_draft *draft = call->draft;
	uint64_t applied = apply_default_text(draft, "layout", CONTIGUOUS_LAYOUT);
	uint64_t before;
	do {
		before = applied;
		applied |= apply_defaults(draft);
		routine_numbers(draft->function->routine, draft->inputs, call->numbers);
		FOR_EACH_RULE(rule, call->step->function)
		if (rule->kind == DEVICE_DEFAULT &&
		    input_of(draft, rule->arg).kind == VALUE_UNKNOWN &&
		    set_from_number(draft, rule->arg, catalog_evaluate(rule->first, call->numbers)))
			applied |= (uint64_t)1 << draft->arg_fields[rule->arg]->word;
	} while (applied != before);
	return applied;
}

static bool check_given(const struct pending_call *call, struct problem *problem)
{
	uint64_t sizes = 0;
	FOR_EACH_RULE(rule, call->step->function)
	if (rule->kind == DEVICE_SIZE)
		sizes |= (uint64_t)1 << call->draft->arg_fields[rule->arg]->word;
	return check_arguments(call->draft, sizes, problem);
}

static const char *first_too_wide(const struct pending_call *call)
{
	const struct catalog_function *function = call->step->function;
	for (unsigned i = 0; i < function->arg_count; i++) {
		enum catalog_type type = catalog_args_of(function)[i].type;
		int64_t integer = input_of(call->draft, i).integer;
		if ((type == CATALOG_I32 || type == CATALOG_ENUM) && integer != (int32_t)integer)
			return name_of(function, i);
	}
	return NULL;
}

/* Switches to the function's _64 form if a value needs more than 32 bits. That form has the same
 * arguments in the same order. */
static bool choose_width(struct pending_call *call, struct problem *problem)
{
	if (!first_too_wide(call))
		return true;
	char *symbol = format_text("%s_64", catalog_text(call->step->function->symbol));
	const struct catalog_function *wide = catalog_find(symbol, strlen(symbol));
	free(symbol);
	if (wide)
		call->step->function = wide;
	return !first_too_wide(call) ||
	       FAIL(problem, "impossible size: %s takes a 32-bit %s",
		    catalog_text(call->step->function->name), first_too_wide(call));
}

static struct fill fill_by_rule(struct pending_call *call, const struct device_rule *rule)
{
	struct progression terms = progression_of(rule->second, call->numbers);
	if (rule->kind == DEVICE_VALUES)
		return (struct fill){FILL_SEQUENCE, .terms = terms};
	double count = catalog_evaluate(rule->first, call->numbers);
	return dominant_fill(terms, (size_t)fmin(fmax(count, 1), MOST_ELEMENTS));
}

/* An array that the prototype declares as integers holds pivots. Random ones would be invalid, so
 * it stays zero unless a rule gives its values. */
static void choose_fill(struct pending_call *call, const struct device_rule *operand,
			struct buffer *buffer)
{
	const struct catalog_function *function = call->step->function;
	const struct device_rule *rule = find_rule(function, DEVICE_VALUES, operand->arg);
	struct value given = input_of(call->draft, operand->arg);
	bool is_integer = buffer->layout.type->kind == PART_INTEGER;
	bool is_typed = catalog_args_of(function)[operand->arg].type != CATALOG_POINTER;
	rule = rule ? rule : find_rule(function, DEVICE_DOMINANT, operand->arg);
	if (rule)
		buffer->fill = fill_by_rule(call, rule);
	else if (given.kind != VALUE_UNKNOWN)
		buffer->fill = (struct fill){FILL_SEQUENCE, .imaginary = given.imaginary,
					     .terms.start = given.kind == VALUE_SIGNED
								    ? (double)given.integer
								    : given.real};
	else if ((operand->other & OPERAND_IS_READ) && !(is_integer && is_typed))
		buffer->fill = (struct fill){FILL_RANDOM, .scale = is_integer ? INTEGER_SCALE : 1};
}

static bool lay_out(const struct pending_call *call, const struct device_rule *operand,
		    struct layout *layout, struct problem *problem)
{
	const struct catalog_function *function = call->step->function;
	const char *name = name_of(function, operand->arg);
	const struct device_rule *strided = find_rule(function, DEVICE_STRIDED, operand->arg);
	const struct device_rule *batch =
		strided ? strided : find_rule(function, DEVICE_LISTED, operand->arg);
	double extent = catalog_evaluate(operand->first, call->numbers);
	layout->type = element_type_of(catalog_evaluate(operand->second, call->numbers));
	if (!layout->type || isnan(extent))
		return FAIL(problem, "%s cannot be replayed with this %s of %s",
			    catalog_text(function->name), layout->type ? "layout" : "element type",
			    name);
	extent = fmax(extent, 1);
	double members = batch ? fmax(catalog_evaluate(batch->first, call->numbers), 1) : 1;
	double unit = LISTED_ALIGNMENT / (double)element_bytes(layout);
	double stride = members == 1 ? 0
			: strided    ? catalog_evaluate(strided->second, call->numbers)
				     : ceil(extent / unit) * unit;
	if (stride < 0)
		return FAIL(problem, "%s cannot be replayed with a negative stride for %s",
			    catalog_text(function->name), name);
	double count = fmax(members, (members - 1) * stride + extent);
	if (!(count <= MOST_ELEMENTS))
		return FAIL(problem, "impossible size: %s would have %.3g elements", name, count);
	*layout = (struct layout){layout->type, (size_t)extent, (size_t)members, (size_t)stride};
	return true;
}

static bool has_host_scalars(const struct pending_call *call)
{
	return routine_input(call->draft->function->routine, call->draft->inputs, "pointer_mode")
		       .integer == 0;
}

/* A preparing call may share an operand with the call that it prepares for. The operand is then
 * filled as the preparing call needs, and is large enough for both. */
static bool add_operand(struct replay_program *program, struct pending_call *call,
			const struct device_rule *rule, struct problem *problem)
{
	const struct catalog_function *function = call->step->function;
	struct argument *argument = &call->step->arguments[rule->arg];
	struct buffer *buffer = argument->buffer;
	struct layout layout;
	if (!lay_out(call, rule, &layout, problem))
		return false;
	if (!buffer) {
		buffer = program_add_buffer(program, name_of(function, rule->arg), layout);
		buffer->is_on_host =
			(rule->other & OPERAND_ON_HOST) ||
			((rule->other & OPERAND_BY_POINTER_MODE) && has_host_scalars(call));
		buffer->is_listed = find_rule(function, DEVICE_LISTED, rule->arg) != NULL;
		buffer->is_restored = call->is_timed && (rule->other & OPERAND_IS_READ) &&
				      (rule->other & OPERAND_IS_WRITTEN);
		buffer->is_status = call->is_timed && (rule->other & OPERAND_IS_STATUS);
		*argument = pass_buffer(buffer);
	} else if (layout_count(&layout) > layout_count(&buffer->layout)) {
		buffer->layout = layout;
	}
	choose_fill(call, rule, buffer);
	return true;
}

static void add_objects(struct replay_program *program, const struct pending_call *call)
{
	struct step *step = call->step;
	FOR_EACH_RULE(rule, step->function)
	{
		if (rule->kind == DEVICE_OBJECT && !step->arguments[rule->arg].variable) {
			struct variable *object =
				program_add_variable(program, name_of(step->function, rule->arg),
						     catalog_text(rule->text));
			program_add_object(
				program, object,
				(struct step){.function = &catalog_functions[rule->other]},
				&catalog_functions[rule[1].other]);
			step->arguments[rule->arg] = pass_variable(object);
		}
		/* A mode is set only if it is not the default, since an older library may lack the
		 * setter. */
		if (rule->kind == DEVICE_MODE && call->is_timed &&
		    call->numbers[rule->arg] != catalog_evaluate(rule->first, call->numbers))
			program_add_step(
				program,
				(struct step){&catalog_functions[rule->other],
					      .arguments = {step->arguments[0],
							    pass_value(input_of(call->draft,
										rule->arg))}});
	}
}

static struct variable *answer_of(struct replay_program *program, struct step *query,
				  unsigned index)
{
	bool is_int = catalog_args_of(query->function)[index].type == CATALOG_I32;
	if (!query->arguments[index].variable)
		query->arguments[index] = (struct argument){
			PASS_VARIABLE_ADDRESS,
			.variable = program_add_variable(program, name_of(query->function, index),
							 is_int ? "int" : "size_t")};
	return query->arguments[index].variable;
}

/* Adds a size query, and steps that allocate its workspaces. If the line gives a size, the call
 * gets that size, and the workspace is the larger of it and the query's answer. */
static bool add_workspaces(struct replay_program *program, struct step *step,
			   const struct device_rule *first, struct problem *problem)
{
	struct step query = {.function = &catalog_functions[first->other]};
	int64_t given[MOST_GPU_ARGUMENTS] = {0};
	const struct device_rule *rule = first + 1;
	for (; rule->kind == DEVICE_PASS || rule->kind == DEVICE_SIZE; rule++) {
		if (rule->kind == DEVICE_PASS)
			query.arguments[rule->arg] = step->arguments[rule->other];
		else if (step->arguments[rule->arg].kind == PASS_VALUE)
			given[rule->other] = step->arguments[rule->arg].value.integer;
		else
			step->arguments[rule->arg] =
				pass_variable(answer_of(program, &query, rule->other));
	}
	const struct device_rule *workspaces = rule;
	for (; rule->kind == DEVICE_WORKSPACE; rule++) {
		struct buffer *buffer = step->arguments[rule->arg].buffer;
		if (!check_element_count(buffer->name, (double)given[rule->other], problem))
			return false;
		buffer->size = answer_of(program, &query, rule->other);
		buffer->layout.extent = given[rule->other] > 0 ? (size_t)given[rule->other] : 1;
	}
	program_add_step(program, query);
	for (rule = workspaces; rule->kind == DEVICE_WORKSPACE; rule++)
		program_add_step(program,
				 (struct step){.workspace = step->arguments[rule->arg].buffer});
	return true;
}

static bool build_call(struct replay_program *program, struct pending_call *call,
		       struct problem *problem);

static bool add_earlier_call(struct replay_program *program, const struct pending_call *later,
			     const struct device_rule *rule, struct problem *problem)
{
	struct call_draft draft;
	struct step step = {.function = &catalog_functions[rule->other]};
	draft_start(&draft, step.function);
	for (rule++; rule->kind == DEVICE_BIND || rule->kind == DEVICE_SHARE; rule++) {
		if (rule->kind == DEVICE_BIND)
			set_from_number(&draft, rule->arg,
					catalog_evaluate(rule->first, later->numbers));
		else
			step.arguments[rule->arg] = later->step->arguments[rule->other];
	}
	if (!build_call(program, &(struct pending_call){&draft, .step = &step}, problem))
		return false;
	program_add_step(program, step);
	return true;
}

static bool add_library_descriptors(struct replay_program *program, struct problem *problem)
{
	const char *family = program->line.function->routine->family;
	if (strcmp(family, "cudnn") == 0)
		return add_convolution(program, problem);
	if (strcmp(family, "cufft") == 0)
		return add_fft_plan(program, problem);
	return add_descriptors(program, problem);
}

static bool build_call(struct replay_program *program, struct pending_call *call,
		       struct problem *problem)
{
	struct step *step = call->step;
	if (!check_described(step->function, problem))
		return false;
	uint64_t defaulted = complete(call);
	program->defaulted |= call->is_timed ? defaulted : 0;
	bool built = check_given(call, problem) && choose_width(call, problem);
	FOR_EACH_RULE(rule, step->function)
	if (rule->kind == DEVICE_OPERAND)
		built = built && add_operand(program, call, rule, problem);
	if (!built)
		return false;
	for (unsigned i = 0; i < passed_count(step->function); i++)
		if (!is_pointer(&catalog_args_of(step->function)[i]) &&
		    input_of(call->draft, i).kind != VALUE_UNKNOWN)
			step->arguments[i] = pass_value(input_of(call->draft, i));
	add_objects(program, call);
	FOR_EACH_RULE(rule, step->function)
	{
		if (rule->kind == DEVICE_QUERY)
			built = built && add_workspaces(program, step, rule, problem);
		else if (rule->kind == DEVICE_BEFORE)
			built = built && add_earlier_call(program, call, rule, problem);
		else if (rule->kind == DEVICE_DESCRIPTORS)
			built = built && add_library_descriptors(program, problem);
	}
	return built;
}

bool replay_program_build(struct replay_program *program, const struct job *job,
			  struct problem *problem)
{
	*program = (struct replay_program){job->line,
					   .call.function = job->line.function->routine->catalog};
	if (job->options.data)
		return FAIL(problem, "--data is for calls on the host");
	return build_call(program,
			  &(struct pending_call){&program->line, &program->call, .is_timed = true},
			  problem);
}
