#include "features/fft/fftw.h"

#include "features/fft/attributes.h"
#include "features/state/named_arguments.h"

#define MOST_NUMBERED_ARGUMENTS 3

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
	struct integer_array array = array_named(call, names->array);
	int at = position(call, index, rank);
	if (array.start || at >= MOST_NUMBERED_ARGUMENTS)
		return array_element(array, at);
	return integer_named(call, names->numbered[at]);
}

static int64_t rank_of(const struct rule_call *call)
{
	int count = 0;
	while (count < MOST_NUMBERED_ARGUMENTS && find_argument(call, lengths.numbered[count]))
		count++;
	return count > 0 ? count : integer_named(call, "rank");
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
	struct integer_array structures = array_named(call, names->structures);
	int64_t members[3];
	for (size_t i = 0; i < 3; i++)
		members[i] = structures.start
				     ? array_element(structures, 3 * index + i)
				     : array_element(array_named(call, names->arrays[i]), index);
	return (struct dimension){members[0], {members[1], members[2]}};
}

static bool read_guru(const struct rule_call *call, struct transform *transform)
{
	int64_t loops = integer_named(call, "howmany_rank");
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

void read_advanced_layout(const struct rule_call *call, struct transform *transform)
{
	static const char stride_names[][sizeof "istride"] = {"istride", "ostride"};
	static const char embedding_names[][sizeof "inembed"] = {"inembed", "onembed"};

	int rank = transform->sizes.count;
	for (int side = 0; side < TRANSFORM_SIDES; side++) {
		uint64_t stride = (uint64_t)integer_named(call, stride_names[side]);
		struct integer_array embedding = array_named(call, embedding_names[side]);
		transform_pack(transform, side, (int64_t)stride);
		for (int i = rank - 1; embedding.start && i > 0; i--) {
			stride *= (uint64_t)array_element(embedding, position(call, i, rank));
			transform->sizes.each[i - 1].strides[side] = (int64_t)stride;
		}
	}
	add_to_batch(transform, (struct dimension){integer_named(call, "howmany"),
						   {integer_named(call, "idist"),
						    integer_named(call, "odist")}});
}

static bool read_request(const struct rule_call *call, struct transform *transform)
{
	int64_t rank = rank_of(call);
	if (rank < 0 || rank > TRANSFORM_MOST_DIMENSIONS)
		return false;
	*transform = (struct transform){
		.kind = (enum transform_kind)integer_named(call, "kind"),
		.sizes.count = (int)rank,
		.is_in_place = integer_named(call, "input") == integer_named(call, "output"),
	};
	for (int i = 0; i < rank; i++) {
		transform->sizes.each[i].n = listed(call, &lengths, i, (int)rank);
		transform->r2r_kinds[i] = (int)listed(call, &kinds, i, (int)rank);
	}
	if (find_argument(call, "howmany_rank")) {
		if (!read_guru(call, transform))
			return false;
	} else if (find_argument(call, "istride")) {
		read_advanced_layout(call, transform);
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
