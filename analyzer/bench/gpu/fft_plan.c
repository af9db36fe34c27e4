/* cufftXtMakePlanMany can make any plan for one device, so it stands in for the other planners. */
#include "bench/gpu/fft_plan.h"

#include "bench/job/transform_line.h"
#include "common/base/count.h"

#include <math.h>
#include <string.h>

#define MOST_DIMENSIONS 3

/* Indexed by cufft.def's precisions, and then by whether the element is complex. */
static const char *const type_names[][2] = {
	{"CUDA_R_32F", "CUDA_C_32F"},
	{"CUDA_R_64F", "CUDA_C_64F"},
	{"CUDA_R_16F", "CUDA_C_16F"},
	{"CUDA_R_16BF", "CUDA_C_16BF"},
};

/* Indexed by kind and precision. cufftXtExec runs them all. */
static const char *const executors[][2] = {
	[TRANSFORM_C2C] = {"cufftExecC2C", "cufftExecZ2Z"},
	[TRANSFORM_R2C] = {"cufftExecR2C", "cufftExecD2Z"},
	[TRANSFORM_C2R] = {"cufftExecC2R", "cufftExecZ2D"},
};

/* One side of the advanced data layout, in the order of the planner's arguments. */
struct side_layout {
	struct argument embedding;
	struct argument stride;
	struct argument distance;
	struct argument type;
};

static const struct catalog_function *function_named(const char *symbol)
{
	return catalog_find(symbol, strlen(symbol));
}

static const struct element_type *signal_type(const struct replay_program *program, bool is_complex)
{
	return element_type_named(type_names[given(program, "precision").integer][is_complex]);
}

static struct argument pass_type(const struct element_type *type)
{
	struct value value = text_value(type->name);
	value.integer = type->value;
	return pass_value(value);
}

static bool read_transform(const struct replay_program *program, struct transform *transform,
			   struct problem *problem)
{
	const char *name = program->line.function->routine->name;
	uint64_t kind = (uint64_t)given(program, "kind").integer;
	uint64_t precision = (uint64_t)given(program, "precision").integer;
	if (kind >= COUNT(executors))
		return FAIL(problem, "--kind: expected c2c, r2c or c2r");
	if (precision >= COUNT(type_names))
		return FAIL(problem, "--precision: expected single, double, half or bfloat16");
	if (strcmp(name, "cufftXtExec") != 0 &&
	    (precision >= COUNT(*executors) || strcmp(name, executors[kind][precision]) != 0))
		return FAIL(problem, "%s cannot run this --kind and --precision; use cufftXtExec",
			    name);
	*transform = (struct transform){.kind = (enum transform_kind)kind,
					.is_in_place = given(program, "inplace").integer != 0};
	if (!transform_read(transform, &program->line, problem))
		return false;
	return transform->sizes.count <= MOST_DIMENSIONS ||
	       FAIL(problem, "--n: cuFFT takes up to %d lengths", MOST_DIMENSIONS);
}

/* cuFFT has one loop, and each of its strides is a multiple of the next. */
static bool has_embedding(const struct transform *transform, enum transform_side side)
{
	const struct dimension *each = transform->sizes.each;
	bool has = !transform->is_split && transform->batch.count <= 1 &&
		   (transform->batch.count == 0 || transform->batch.each[0].strides[side] >= 0);
	for (int i = transform->sizes.count - 1; has && i >= 0; i--)
		has = each[i].strides[side] > 0 &&
		      (i == 0 || each[i - 1].strides[side] % each[i].strides[side] == 0);
	return has;
}

/* The outermost member of an embedding places no element, but must be at least the length. */
static struct side_layout side_layout_of(const struct replay_program *program,
					 const struct transform *transform,
					 enum transform_side side)
{
	const struct dimension *each = transform->sizes.each;
	int rank = transform->sizes.count;
	struct argument embedding = {PASS_LONG_LONGS, .size = (size_t)rank};
	embedding.long_longs[0] = transform_length(transform, side, 0);
	for (int i = 1; i < rank; i++)
		embedding.long_longs[i] = each[i - 1].strides[side] / each[i].strides[side];
	int64_t distance = transform->batch.each[0].strides[side];
	if (transform->batch.count == 0 &&
	    __builtin_mul_overflow(each[0].strides[side], embedding.long_longs[0], &distance))
		distance = INT64_MAX;
	return (struct side_layout){
		transform_is_contiguous(transform) ? (struct argument){.kind = PASS_NULL}
						   : embedding,
		pass_value(integer_value(each[rank - 1].strides[side])),
		pass_value(integer_value(distance)),
		pass_type(signal_type(program, transform_is_complex(transform, side)))};
}

/* In whole elements, to the end of the batch's last member with its padding. */
static double elements_of(const struct transform *transform, enum transform_side side)
{
	const struct dimension *loop = &transform->batch.each[0];
	double padded = transform->batch.count ? (double)loop->n * (double)loop->strides[side] : 0;
	return fmax(padded, transform_reach(transform, side, 1).above);
}

static bool add_arrays(struct replay_program *program, const struct transform *transform,
		       struct problem *problem)
{
	struct argument *arrays = &program->call.arguments[1];
	struct layout layouts[TRANSFORM_SIDES];
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		double count = elements_of(transform, side);
		if (!check_element_count("an array", count, problem))
			return false;
		layouts[side] =
			(struct layout){signal_type(program, transform_is_complex(transform, side)),
					(size_t)count, 1, 0};
	}
	bool takes_outputs_size =
		transform->is_in_place &&
		layout_bytes(&layouts[TRANSFORM_OUTPUT]) > layout_bytes(&layouts[TRANSFORM_INPUT]);
	struct buffer *input = program_add_buffer(
		program, "input", layouts[takes_outputs_size ? TRANSFORM_OUTPUT : TRANSFORM_INPUT]);
	input->fill = (struct fill){FILL_RANDOM, .scale = 1};
	/* A complex-to-real transform overwrites its input even when it is out of place. */
	input->is_restored = transform->is_in_place || transform->kind == TRANSFORM_C2R;
	arrays[TRANSFORM_INPUT] = pass_buffer(input);
	arrays[TRANSFORM_OUTPUT] =
		pass_buffer(transform->is_in_place ? input
						   : program_add_buffer(program, "output",
									layouts[TRANSFORM_OUTPUT]));
	return true;
}

bool add_fft_plan(struct replay_program *program, struct problem *problem)
{
	struct transform transform;
	if (!read_transform(program, &transform, problem))
		return false;
	if (!has_embedding(&transform, TRANSFORM_INPUT) ||
	    !has_embedding(&transform, TRANSFORM_OUTPUT))
		return FAIL(problem, "--layout: cuFFT needs one batch, and positive strides that "
				     "are each a multiple of the next");
	if (!add_arrays(program, &transform, problem))
		return false;

	struct variable *plan = program_add_variable(program, "plan", "cufftHandle");
	program_add_object(program, plan, (struct step){.function = function_named("cufftCreate")},
			   function_named("cufftDestroy"));
	*call_argument(program, "plan") = pass_variable(plan);

	struct argument lengths = {PASS_LONG_LONGS, .size = (size_t)transform.sizes.count};
	for (int i = 0; i < transform.sizes.count; i++)
		lengths.long_longs[i] = transform.sizes.each[i].n;
	struct side_layout in = side_layout_of(program, &transform, TRANSFORM_INPUT);
	struct side_layout out = side_layout_of(program, &transform, TRANSFORM_OUTPUT);
	struct variable *work_size = program_add_variable(program, "worksize", "size_t");
	program_add_step(
		program,
		(struct step){function_named("cufftXtMakePlanMany"),
			      .arguments = {pass_variable(plan),
					    pass_value(integer_value(transform.sizes.count)),
					    lengths,
					    in.embedding,
					    in.stride,
					    in.distance,
					    in.type,
					    out.embedding,
					    out.stride,
					    out.distance,
					    out.type,
					    pass_value(given(program, "howmany")),
					    {PASS_VARIABLE_ADDRESS, .variable = work_size},
					    pass_type(signal_type(program, true))}});
	return true;
}
