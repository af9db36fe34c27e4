#include "bench/verify/comparison.h"

#include "bench/base/narrow.h"
#include "bench/base/rejection.h"
#include "bench/host/run.h"
#include "bench/verify/call_values.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/catalog/replay_rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The value of a catalog compare clause for elements that may come in any order. */
#define IN_ANY_ORDER 2
/* A tolerance wider than this would let any result pass. */
#define WIDEST_TOLERANCE 0.25

struct values {
	double complex *elements;
	size_t count;
};

/* An array, or one of the call's scalar outputs. */
struct result {
	const char *name;
	int argument;
	catalog_expression defined;
	const struct field *field;
	double epsilon; /* 0 for integers */
	struct values own;
	double scale;
	double error;
	double tolerance;
};

static bool is_blas(const struct catalog_function *function)
{
	return catalog_family_of(function)->interface == INTERFACE_BLAS;
}

static const struct catalog_rule *rule_for(const struct catalog_function *function, int argument)
{
	for (const struct catalog_rule *rule = catalog_rules_of(function); rule->kind; rule++)
		if (rule->kind == RULE_COMPARE && (argument < 0 || rule->arg == argument))
			return rule;
	return NULL;
}

bool has_comparable_results(const struct catalog_function *function)
{
	return is_blas(function) || rule_for(function, -1);
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;
	return (a > b) - (a < b);
}

/* Real and imaginary parts are sorted separately, so that rounding cannot change which values are
 * compared with each other. */
static void sort_parts(struct values values)
{
	double *parts = allocate((values.count + 1) * sizeof *parts);
	for (size_t part = 0; part < 2; part++) {
		for (size_t i = 0; i < values.count; i++)
			parts[i] = ((double *)values.elements)[2 * i + part];
		qsort(parts, values.count, sizeof *parts, ascending);
		for (size_t i = 0; i < values.count; i++)
			((double *)values.elements)[2 * i + part] = parts[i];
	}
	free(parts);
}

/* The elements of a result that the routine defines. The rest may hold anything. */
static struct values values_of(const struct invocation *call, const struct result *result,
			       double *numbers)
{
	const struct operand *operand = result->field ? NULL : call->operands[result->argument];
	struct values values = {
		allocate((operand ? operand->count + 1 : 1) * sizeof(double complex)), 0};
	if (!operand) {
		struct value value = field_value(call->draft.function->routine, result->field,
						 call->draft.outputs);
		values.elements[values.count++] =
			result->epsilon ? value.real + value.imaginary * I : (double)value.integer;
		return values;
	}
	double defined = 1;
	bool is_unordered = false;
	for (size_t i = 0; i < operand->count; i++) {
		numbers[CATALOG_INDEX_SLOT] = (double)i;
		if (result->defined)
			defined = catalog_evaluate(result->defined, numbers);
		is_unordered |= defined == IN_ANY_ORDER;
		if (defined > 0)
			values.elements[values.count++] =
				element_of(operand->data, operand->type, i);
	}
	if (is_unordered)
		sort_parts(values);
	return values;
}

static double distance(struct values a, struct values b)
{
	double largest = a.count == b.count ? 0 : INFINITY;
	for (size_t i = 0; i < a.count && i < b.count; i++) {
		double complex x = a.elements[i];
		double complex y = b.elements[i];
		if (x != y && !(isnan(cabs(x)) && isnan(cabs(y))))
			largest = isnan(cabs(x - y)) ? INFINITY : fmax(largest, cabs(x - y));
	}
	return largest;
}

static double largest_element(const void *data, enum catalog_type type, size_t count)
{
	double largest = 0;
	for (size_t i = 0; i < count; i++) {
		double size = cabs(element_of(data, type, i));
		largest = isfinite(size) && size > largest ? size : largest;
	}
	return largest;
}

/* The length of the longest sum that the call may form. */
static double problem_size(const struct invocation *call, const double *numbers)
{
	static const char *const names[] = {"m", "n", "k"};
	double size = 4;
	for (size_t i = 0; i < COUNT(names); i++)
		if (argument_index(call, names[i]) >= 0)
			size = fmax(size, numbers[argument_index(call, names[i])]);
	return size;
}

/* A result that is one sum, such as a dot product, may cancel to nearly zero. Its rounding error
 * still depends on the size of its terms, which this estimates. */
static double size_of_terms(const struct invocation *theirs)
{
	double product = 1;
	for (size_t i = 0; i < function_of(theirs)->arg_count; i++) {
		const struct operand *operand = theirs->operands[i];
		if (operand && (catalog_args_of(function_of(theirs))[i].direction & CATALOG_IN))
			product *= largest_element(operand->saved, operand->type, operand->count);
	}
	return product;
}

static size_t list_results(const struct invocation *own, struct result *results)
{
	const struct routine *routine = own->draft.function->routine;
	size_t count = 0;
	for (int i = 0; i < routine->catalog->arg_count; i++) {
		const struct operand *operand = own->operands[i];
		const struct catalog_rule *rule = rule_for(routine->catalog, i);
		bool is_written = catalog_args_of(routine->catalog)[i].direction & CATALOG_OUT;
		if (!operand || operand->sized_by || strstr(operand->name, "work") ||
		    !(rule || (is_written && is_blas(routine->catalog))))
			continue;
		results[count++] = (struct result){
			operand->name, i, .defined = rule ? rule->first : CATALOG_NO_EXPRESSION,
			.epsilon = is_floating(operand->type) ? epsilon_of(operand->type) : 0};
	}
	FOR_EACH_FIELD(field, routine) {
		if (field->role == FIELD_INPUT || field == routine->status)
			continue;
		struct value value = field_value(routine, field, own->draft.outputs);
		bool is_real = value.kind == VALUE_REAL || value.kind == VALUE_COMPLEX;
		/* dsdot takes floats, and some libraries multiply them as floats. */
		bool is_single = value.single_precision;
		for (int i = 0; i < routine->catalog->arg_count; i++)
			is_single |= own->operands[i] && own->operands[i]->type == CATALOG_F32;
		if (is_real || value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED)
			results[count++] = (struct result){
				field->name, .field = field,
				.epsilon = is_real *
					   epsilon_of(is_single ? CATALOG_F32 : CATALOG_F64)};
	}
	return count;
}

/* Moves each number by a few units in its last place. */
static void disturb(struct operand *operand)
{
	bool is_single = operand->type == CATALOG_F32 || operand->type == CATALOG_C32;
	size_t count = operand_size(operand) / (is_single ? sizeof(float) : sizeof(double));
	unsigned short state[3] = {1, 2, 3};
	for (size_t i = 0; i < count; i++) {
		double factor = 1 + 8 * epsilon_of(operand->type) * (erand48(state) - 0.5);
		if (is_single)
			((float *)operand->data)[i] = (float)(((float *)operand->data)[i] * factor);
		else
			((double *)operand->data)[i] *= factor;
	}
}

static bool call_on_their_inputs(struct replay *replay, const struct invocation *theirs,
				 bool disturbed, struct problem *problem)
{
	struct invocation *own = replay->call;
	for (size_t i = 0; i < function_of(own)->arg_count; i++) {
		struct operand *operand = own->operands[i];
		const struct operand *given = theirs->operands[i];
		if (!given || !(catalog_args_of(function_of(own))[i].direction & CATALOG_IN))
			continue;
		size_t count = given->count < operand->count ? given->count : operand->count;
		if (given->type == operand->type)
			memcpy(operand->data, given->saved, count * element_size(given->type));
		for (size_t j = 0; j < count && given->type != operand->type; j++)
			operand_store(operand, j, creal(element_of(given->saved, given->type, j)));
		if (disturbed && is_floating(operand->type))
			disturb(operand);
	}
	if (!invocation_load(own, problem))
		return false;
	last_rejection.position = 0;
	invocation_call(own);
	invocation_collect(own);
	return (last_rejection.position == 0 && !invocation_failed(own)) ||
	       FAIL(problem, "it rejects the call, or fails in it");
}

/* Drops the line's workspace sizes, since the reference may need more than the other library. */
static struct job without_workspace(const struct job *job, const struct call_draft *draft)
{
	struct job copy = *job;
	const struct routine *routine = draft->function->routine;
	draft_start(&copy.line, routine->catalog);
	FOR_EACH_FIELD(field, routine)
		if (field->role == FIELD_INPUT && !strstr(field->name, "work"))
			draft_set(&copy.line, field, field_value(routine, field, draft->inputs));
	copy.options.data = NULL;
	return copy;
}

/* The extra tolerance, as a share of `scale`, for a result whose type is less precise than the
 * reference's. */
static double coarseness(enum catalog_type type, double root, double scale)
{
	if (is_narrow(type))
		return fmin(ldexp(root, -narrow_format_of(type).fraction_bits),
			    WIDEST_TOLERANCE / 2);
	return is_floating(type) ? 0 : 1 / scale;
}

static void measure(struct result *result, const struct invocation *own,
		    const struct invocation *theirs, double *numbers)
{
	double root = sqrt(problem_size(own, numbers));
	struct values values = values_of(theirs, result, numbers);
	result->own = values_of(own, result, numbers);
	result->scale = largest_element(result->own.elements, CATALOG_C64, result->own.count);
	if (is_blas(function_of(own)) && result->own.count <= 2)
		result->scale = fmax(result->scale, root * size_of_terms(theirs));
	if (result->scale == 0 || result->epsilon == 0)
		result->scale = 1;
	result->error = distance(result->own, values) / result->scale;
	result->tolerance = 16 * root * result->epsilon;
	if (!result->field && result->epsilon > 0)
		result->tolerance +=
			coarseness(theirs->operands[result->argument]->type, root, result->scale);
	free(values.elements);
}

/* Two correct answers to an ill-conditioned problem can differ. The tolerance is widened by how far
 * the reference's own answer moves when its inputs change in their last places. */
static void allow_for_conditioning(struct result *result, const struct invocation *disturbed,
				   double *numbers)
{
	struct values values = values_of(disturbed, result, numbers);
	if (result->epsilon > 0 && result->error > result->tolerance)
		result->tolerance += 4 * sqrt(problem_size(disturbed, numbers)) *
				     distance(result->own, values) / result->scale;
	free(values.elements);
}

static bool compare(struct replay *replay, const struct invocation *theirs,
		    struct assessment *assessment, struct problem *problem)
{
	struct result results[CATALOG_MAX_ARGS + 1];
	double numbers[CATALOG_MAX_ARGS];
	if (!call_on_their_inputs(replay, theirs, false, problem))
		return false;
	size_t count = list_results(replay->call, results);
	bool differs = false;
	numbers_after(replay->call, numbers);
	for (size_t i = 0; i < count; i++) {
		measure(&results[i], replay->call, theirs, numbers);
		differs |= results[i].error > results[i].tolerance;
	}
	bool disturbed = differs && call_on_their_inputs(replay, theirs, true, problem);
	for (size_t i = 0; i < count; i++) {
		struct result *result = &results[i];
		if (disturbed)
			allow_for_conditioning(result, replay->call, numbers);
		if (result->tolerance > WIDEST_TOLERANCE && isfinite(result->error))
			(void)FAIL(&assessment->obstacle, "%s is too ill-conditioned to compare",
				   result->name);
		else if (result->own.count > 0)
			assessment_add(assessment, result->name, result->error, result->tolerance);
		free(result->own.elements);
	}
	return true;
}

static bool compare_members(struct replay *replay, const struct plain_call *theirs,
			    struct assessment *assessment, struct problem *problem)
{
	static struct member member;
	for (size_t i = 0; i < theirs->members; i++) {
		take_member(theirs, i, &member);
		if (!compare(replay, &member.call, assessment, problem))
			return false;
	}
	return true;
}

void compare_with_own(const struct job *job, const struct plain_call *theirs,
		      struct assessment *assessment)
{
	struct job own = without_workspace(job, &theirs->call.draft);
	struct problem problem;
	struct replay replay;
	bool built = host_job_build(&own, &replay, &problem);
	if (!built) {
		replay_free(&replay);
		own.line = theirs->call.draft;
		built = host_job_build(&own, &replay, &problem);
	}
	if (!built || !replay_prepare(&replay, &problem) ||
	    !compare_members(&replay, theirs, assessment, &problem))
		(void)FAIL(&assessment->obstacle, "the reference gave no answer: %.400s",
			   problem.text);
	replay_free(&replay);
}
