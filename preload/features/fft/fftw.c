#include "features/fft/fftw.h"

#include "features/fft/attributes.h"
#include "features/state/state_rule.h"
#include "record/load_args.h"

#define MOST_NUMBERED_ARGUMENTS 3

static const struct catalog_arg *find_argument(const struct rule_call *call, const char *name)
{
	const struct catalog_function *function = call->spec->function;
	const struct catalog_arg *arg = catalog_args_of(function);
	for (const struct catalog_arg *end = arg + function->arg_count; arg < end; arg++)
		if (*catalog_text(arg->name) == *name && strcmp(catalog_text(arg->name), name) == 0)
			return arg;
	return NULL;
}

/* 0 if the call has no such argument. */
static int64_t value_of(const struct rule_call *call, const struct catalog_arg *arg)
{
	if (!arg)
		return 0;
	if (arg->passing == CATALOG_DERIVED)
		return state_rule_run(arg->state_rule, call).number;
	return state_rule_argument(arg - catalog_args_of(call->spec->function), call).number;
}

static int64_t argument(const struct rule_call *call, const char *name)
{
	return value_of(call, find_argument(call, name));
}

struct array {
	const char *start; /* NULL if the call has no such argument, or passed none */
	bool is_wide;
};

static struct array array_named(const struct rule_call *call, const char *name)
{
	const struct catalog_arg *arg = find_argument(call, name);
	uint64_t address = (uint64_t)value_of(call, arg);
	if (!arg || address < LOWEST_ADDRESS)
		return (struct array){0};
	return (struct array){(const char *)address,
			      arg->type == CATALOG_I64 ||
				      (arg->type == CATALOG_INT && call->spec->integer_bits == 64)};
}

static int64_t element(struct array array, size_t index)
{
	if (!array.start)
		return 0;
	return array.is_wide ? READ_AS(int64_t, array.start + index * sizeof(int64_t))
			     : READ_AS(int32_t, array.start + index * sizeof(int32_t));
}

/* The legacy Fortran interface lists dimensions in the reverse of C's order. */
static int position(const struct rule_call *call, int index, int rank)
{
	return call->spec->function->abi == CATALOG_ABI_FORTRAN ? rank - 1 - index : index;
}

/* The planners for one to three dimensions take a list as separate arguments. */
struct list_names {
	char array[sizeof "lengths"];
	char numbered[MOST_NUMBERED_ARGUMENTS][sizeof "kind0"];
};

static const struct list_names lengths = {"lengths", {"n0", "n1", "n2"}};
static const struct list_names kinds = {"kinds", {"kind0", "kind1", "kind2"}};

static int64_t listed(const struct rule_call *call, const struct list_names *names, int index,
		      int rank)
{
	struct array array = array_named(call, names->array);
	int at = position(call, index, rank);
	if (array.start || at >= MOST_NUMBERED_ARGUMENTS)
		return element(array, at);
	return argument(call, names->numbered[at]);
}

static int64_t rank_of(const struct rule_call *call)
{
	int count = 0;
	while (count < MOST_NUMBERED_ARGUMENTS && find_argument(call, lengths.numbered[count]))
		count++;
	return count > 0 ? count : argument(call, "rank");
}

/* C has an array of structures, and Fortran three arrays. Neither is reversed. */
struct guru_names {
	char structures[sizeof "howmany_dims"];
	char arrays[3][sizeof "howmany_is"];
};

static const struct guru_names guru_sizes = {"dims", {"dims_n", "dims_is", "dims_os"}};
static const struct guru_names guru_batch = {"howmany_dims",
					     {"howmany_n", "howmany_is", "howmany_os"}};

static struct dimension guru_dimension(const struct rule_call *call, const struct guru_names *names,
				       size_t index)
{
	struct array structures = array_named(call, names->structures);
	int64_t members[3];
	for (size_t i = 0; i < 3; i++)
		members[i] = structures.start ? element(structures, 3 * index + i)
					      : element(array_named(call, names->arrays[i]), index);
	return (struct dimension){members[0], {members[1], members[2]}};
}

static bool read_guru(const struct rule_call *call, struct transform *transform)
{
	int64_t loops = argument(call, "howmany_rank");
	if (loops < 0 || loops > TRANSFORM_MOST_DIMENSIONS)
		return false;
	for (int i = 0; i < transform->sizes.count; i++)
		transform->sizes.each[i] = guru_dimension(call, &guru_sizes, i);
	for (int i = 0; i < loops; i++)
		add_to_batch(transform, guru_dimension(call, &guru_batch, i));
	transform->is_split =
		find_argument(call, "input_imaginary") || find_argument(call, "output_imaginary");
	return true;
}

static void read_many(const struct rule_call *call, struct transform *transform)
{
	static const char stride_names[][sizeof "istride"] = {"istride", "ostride"};
	static const char embedding_names[][sizeof "inembed"] = {"inembed", "onembed"};

	int rank = transform->sizes.count;
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		uint64_t stride = (uint64_t)argument(call, stride_names[side]);
		struct array embedding = array_named(call, embedding_names[side]);
		transform_pack(transform, side, (int64_t)stride);
		for (int i = rank - 1; embedding.start && i > 0; i--) {
			stride *= (uint64_t)element(embedding, position(call, i, rank));
			transform->sizes.each[i - 1].strides[side] = (int64_t)stride;
		}
	}
	add_to_batch(transform,
		     (struct dimension){argument(call, "howmany"),
					{argument(call, "idist"), argument(call, "odist")}});
}

static bool read_request(const struct rule_call *call, struct transform *transform)
{
	int64_t rank = rank_of(call);
	if (rank < 0 || rank > TRANSFORM_MOST_DIMENSIONS)
		return false;
	*transform = (struct transform){
		.kind = (enum transform_kind)argument(call, "kind"),
		.sizes.count = (int)rank,
		.is_in_place = argument(call, "input") == argument(call, "output"),
	};
	for (int i = 0; i < rank; i++) {
		transform->sizes.each[i].n = listed(call, &lengths, i, (int)rank);
		transform->r2r_kinds[i] = (int)listed(call, &kinds, i, (int)rank);
	}
	if (find_argument(call, "howmany_rank")) {
		if (!read_guru(call, transform))
			return false;
	} else if (find_argument(call, "istride")) {
		read_many(call, transform);
	} else {
		transform_make_contiguous(transform, 1);
	}
	/* A transform of no dimensions copies, as does one of length 1. */
	if (rank == 0)
		transform->sizes = (struct dimensions){1, {{1, {1, 1}}}};
	/* A length of 0 also comes of reading 64-bit integers, which libmkl_rt may take, as 32. */
	for (int i = 0; i < rank; i++)
		if (transform->sizes.each[i].n < 1)
			return false;
	return dimensions_product(&transform->batch) >= 0;
}

struct rule_value fftw_requested(const struct rule_call *call, int64_t operand)
{
	struct transform transform;
	return read_request(call, &transform) ? transform_attribute(&transform, operand)
					      : UNKNOWN_VALUE;
}

struct rule_value fftw_planned(const struct rule_call *call, int64_t operand)
{
	struct transform transform;
	if (!read_request(call, &transform))
		return UNKNOWN_VALUE;
	for (int attribute = FFT_N; attribute <= FFT_R2R; attribute++)
		if (attribute != FFT_BACKWARD_LAYOUT)
			keep_attribute(operand, attribute,
				       transform_attribute(&transform, attribute));
	return UNKNOWN_VALUE;
}
