#include "bench/gpu/descriptors.h"

#include "common/base/count.h"

#include <string.h>

/* From cublasLt.h. An epilogue is made of these bits. */
#define EPILOGUE_BIAS 4
#define EPILOGUE_BIAS_GRADIENT (16 | 256 | 512)
#define EPILOGUE_AUXILIARY 128
#define AUXILIARY_ALIGNMENT 128
#define HEURISTIC_RESULT_WORDS 12 /* the algorithm comes first */
#define POINTER_MODE_DEVICE_VECTOR 2
#define POINTER_MODE_BETA_ON_HOST 4
#define NO_SCALE (-1)
#define LIBRARYS_CHOICE (-1) /* of a bias's or an auxiliary array's type */
#define BATCH_OF_POINTERS 1
#define PACKED_TYPE "CUDA_R_4F_E2M1"

/* Indexed by cublasLtMatmulMatrixScale_t. A matrix's inner dimension is k for A and B, and m for
 * the others. A block of 0 is the whole dimension. The counts of blocks are padded to multiples. */
static const struct scaling {
	const char *type;
	double one;
	struct {
		size_t block;
		size_t multiple;
	} inner, outer;
} scalings[] = {
	{"CUDA_R_32F", 1, {0, 1}, {0, 1}},	     {"CUDA_R_8F_E4M3", 1, {16, 4}, {1, 128}},
	{"CUDA_R_8F_UE8M0", 127, {32, 4}, {1, 128}}, {"CUDA_R_32F", 1, {0, 1}, {1, 1}},
	{"CUDA_R_32F", 1, {128, 1}, {1, 4}},	     {"CUDA_R_32F", 1, {128, 4}, {128, 1}},
};

static const struct scaled_matrix {
	const char *name; /* on the line */
	const char *attribute;
	const char *inner;
	const char *outer;
} scaled_matrices[] = {
	{"scalea", "A", "k", "m"},	 {"scaleb", "B", "k", "n"},
	{"scalec", "C", "m", "n"},	 {"scaled", "D", "m", "n"},
	{"scaleout", "D_OUT", "m", "n"}, {"scaleaux", "EPILOGUE_AUX", "m", "n"},
};

static const struct catalog_function *function_named(const char *symbol)
{
	return catalog_find(symbol, strlen(symbol));
}

/* One of a matrix's values, such as lda or atype. */
static struct value given_for(const struct replay_program *program, const char *prefix,
			      const char *matrix, const char *suffix)
{
	char name[32];
	snprintf(name, sizeof name, "%s%s%s", prefix, matrix, suffix);
	return given(program, name);
}

static size_t given_size(const struct replay_program *program, const char *name)
{
	return given(program, name).integer > 0 ? (size_t)given(program, name).integer : 1;
}

static struct buffer *buffer_named(const struct replay_program *program, const char *name)
{
	size_t index = 0;
	while (strcmp(program->buffers[index]->name, name) != 0)
		index++;
	return program->buffers[index];
}

/* `kind` is the prefix of the descriptor's functions, such as cublasLtMatrixLayout. */
struct descriptor {
	struct replay_program *program;
	const char *kind;
	struct variable *variable;
};

static const struct catalog_function *method(const char *kind, const char *action)
{
	char symbol[64];
	snprintf(symbol, sizeof symbol, "%s%s", kind, action);
	return function_named(symbol);
}

static struct descriptor create(struct replay_program *program, const char *kind,
				const char *c_type, const char *name, struct step creation)
{
	struct descriptor descriptor = {program, kind, program_add_variable(program, name, c_type)};
	creation.function = method(kind, "Create");
	program_add_object(program, descriptor.variable, creation, method(kind, "Destroy"));
	return descriptor;
}

static void set(const struct descriptor *descriptor, const char *attribute, struct argument value)
{
	const struct catalog_function *setter = method(descriptor->kind, "SetAttribute");
	struct call_draft draft;
	draft_start(&draft, setter);
	draft_set(&draft, draft_field(&draft, "attr"), text_value(attribute));
	struct value key = routine_input(draft.function->routine, draft.inputs, "attr");
	program_add_step(
		descriptor->program,
		(struct step){setter,
			      .arguments = {pass_variable(descriptor->variable), pass_value(key),
					    value,
					    pass_value(integer_value((int64_t)value.size))}});
}

static void set_integer(const struct descriptor *descriptor, const char *attribute,
			struct value value, size_t size, int64_t initial)
{
	if (value.integer != initial)
		set(descriptor, attribute,
		    (struct argument){PASS_VALUE_ADDRESS, .value = value, .size = size});
}

static struct buffer *set_array(const struct descriptor *descriptor, const char *attribute,
				const char *name, struct layout layout)
{
	struct buffer *buffer = program_add_buffer(descriptor->program, name, layout);
	buffer->fill = (struct fill){FILL_RANDOM, .scale = 1};
	set(descriptor, attribute,
	    (struct argument){PASS_BUFFER_ADDRESS, .size = sizeof(void *), .buffer = buffer});
	return buffer;
}

static bool is_packed(const struct element_type *type)
{
	return strcmp(type->name, PACKED_TYPE) == 0;
}

/* The element type of the bias or the auxiliary array, or NULL. Unless the line names one, it is
 * what cuBLASLt assumes, which is usually D's. */
static const struct element_type *epilogue_type(struct replay_program *program, const char *name)
{
	if (given(program, name).integer != LIBRARYS_CHOICE)
		return element_type_of((double)given(program, name).integer);
	const struct element_type *a = buffer_named(program, "a")->layout.type;
	const struct element_type *c = buffer_named(program, "c")->layout.type;
	const struct element_type *d = buffer_named(program, "d")->layout.type;
	bool is_narrow = is_packed(a) || (a->kind == PART_NARROW && a->part_size == 1);
	if (d->kind == PART_INTEGER && !is_packed(d))
		return element_type_named("CUDA_R_32F");
	if (d->part_size == 1)
		return c;
	return is_narrow && d->kind == PART_REAL ? element_type_named("CUDA_R_16BF") : d;
}

static bool add_epilogue(const struct descriptor *product, struct problem *problem)
{
	struct replay_program *program = product->program;
	struct value epilogue = given(program, "epilogue");
	const struct element_type *bias_type = epilogue_type(program, "biastype");
	const struct element_type *auxiliary_type = epilogue_type(program, "auxtype");
	if (!bias_type || !auxiliary_type)
		return FAIL(problem, "cublasLtMatmul cannot be replayed with this %s",
			    bias_type ? "auxtype" : "biastype");
	size_t m = given_size(program, "m");
	size_t n = given_size(program, "n");
	size_t batches = given_size(program, "batchcount");
	size_t leading = (m + AUXILIARY_ALIGNMENT - 1) / AUXILIARY_ALIGNMENT * AUXILIARY_ALIGNMENT;
	if ((double)leading * (double)n * (double)batches > MOST_ELEMENTS)
		return FAIL(problem, "impossible size: %zu products of %zu by %zu", batches, m, n);
	set_integer(product, "CUBLASLT_MATMUL_DESC_EPILOGUE", epilogue, 4, 1);
	set_integer(product, "CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE", given(program, "biastype"), 4,
		    LIBRARYS_CHOICE);
	set_integer(product, "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE",
		    given(program, "auxtype"), 4, LIBRARYS_CHOICE);
	if (epilogue.integer & (EPILOGUE_BIAS | EPILOGUE_BIAS_GRADIENT))
		set_array(product, "CUBLASLT_MATMUL_DESC_BIAS_POINTER", "bias",
			  (struct layout){bias_type, m > n ? m : n, 1, 0});
	if (!(epilogue.integer & EPILOGUE_AUXILIARY))
		return true;
	set_array(product, "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER", "auxiliary",
		  (struct layout){auxiliary_type, leading * n * batches, 1, 0});
	set_integer(product, "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD",
		    integer_value((int64_t)leading), 8, 0);
	set_integer(product, "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE",
		    integer_value(batches > 1 ? (int64_t)(leading * n) : 0), 8, 0);
	return true;
}

static size_t rounded_up(size_t count, size_t unit)
{
	return (count + unit - 1) / unit * unit;
}

static double padded_blocks(size_t length, size_t block, size_t multiple)
{
	return (double)rounded_up(block ? rounded_up(length, block) / block : 1, multiple);
}

/* Every scale is 1. */
static bool add_scale(const struct descriptor *product, const struct scaled_matrix *matrix,
		      struct problem *problem)
{
	struct replay_program *program = product->program;
	int64_t mode = given(program, matrix->name).integer;
	if (mode == NO_SCALE)
		return true;
	if (mode < 0 || mode >= (int64_t)COUNT(scalings))
		return FAIL(problem, "cublasLtMatmul cannot be replayed with this %s",
			    matrix->name);
	const struct scaling *scaling = &scalings[mode];
	double count = padded_blocks(given_size(program, matrix->inner), scaling->inner.block,
				     scaling->inner.multiple) *
		       padded_blocks(given_size(program, matrix->outer), scaling->outer.block,
				     scaling->outer.multiple) *
		       (double)given_size(program, "batchcount");
	if (!check_element_count(matrix->name, count, problem))
		return false;
	char attribute[64];
	snprintf(attribute, sizeof attribute, "CUBLASLT_MATMUL_DESC_%s_SCALE_MODE",
		 matrix->attribute);
	set_integer(product, attribute, integer_value(mode), 4, 0);
	snprintf(attribute, sizeof attribute, "CUBLASLT_MATMUL_DESC_%s_SCALE_POINTER",
		 matrix->attribute);
	set_array(product, attribute, matrix->name,
		  (struct layout){element_type_named(scaling->type), (size_t)count, 1, 0})
		->fill = (struct fill){FILL_SEQUENCE, .terms.start = scaling->one};
	return true;
}

static bool add_scales(const struct descriptor *product, struct problem *problem)
{
	set_integer(product, "CUBLASLT_MATMUL_DESC_FAST_ACCUM",
		    integer_value(given(product->program, "fastaccum").integer != 0), 1, 0);
	if (given(product->program, "amaxd").integer)
		set_array(product, "CUBLASLT_MATMUL_DESC_AMAX_D_POINTER", "amaxd",
			  (struct layout){element_type_named("CUDA_R_32F"), 1, 1, 0});
	bool is_added = true;
	for (size_t i = 0; i < COUNT(scaled_matrices) && is_added; i++)
		is_added = add_scale(product, &scaled_matrices[i], problem);
	return is_added;
}

/* The line's sizes count FP4 numbers, of which a byte holds two. */
static void pack(struct buffer *matrix)
{
	matrix->layout.extent = (matrix->layout.extent + 1) / 2;
	matrix->layout.stride = (matrix->layout.stride + 1) / 2;
	if (matrix->fill.kind == FILL_RANDOM)
		matrix->fill.scale = INT8_MAX;
}

static bool place_matrices(struct replay_program *program, struct problem *problem)
{
	static const char *const names[] = {"a", "b", "c", "d"};

	for (size_t i = 0; i < COUNT(names); i++) {
		struct buffer *matrix = buffer_named(program, names[i]);
		struct layout *layout = &matrix->layout;
		if (is_packed(layout->type))
			pack(matrix);
		matrix->is_listed = given(program, "batchmode").integer == BATCH_OF_POINTERS;
		if (matrix->is_listed)
			layout->stride = rounded_up(layout->extent,
						    LISTED_ALIGNMENT / element_bytes(layout));
		if (!check_element_count(matrix->name,
					 (double)(layout->members - 1) * (double)layout->stride,
					 problem))
			return false;
	}
	return true;
}

static void place_scalars(struct replay_program *program)
{
	int64_t mode = given(program, "pointer_mode").integer;
	struct buffer *beta = buffer_named(program, "beta");
	if (mode >= POINTER_MODE_DEVICE_VECTOR)
		buffer_named(program, "alpha")->layout.extent = given_size(program, "m");
	if (mode == POINTER_MODE_DEVICE_VECTOR)
		beta->layout.extent = given_size(program, "m");
	beta->is_on_host |= mode == POINTER_MODE_BETA_ON_HOST;
}

static struct argument add_layout(struct replay_program *program, const char *matrix,
				  const char *rows, const char *columns)
{
	char name[16];
	bool is_transposed = given_for(program, "trans", matrix, "").integer != 0;
	snprintf(name, sizeof name, "%sdesc", matrix);
	struct descriptor layout = create(
		program, "cublasLtMatrixLayout", "cublasLtMatrixLayout_t", name,
		(struct step){
			.arguments = {[1] = pass_value(given_for(program, "", matrix, "type")),
				      pass_value(given(program, is_transposed ? columns : rows)),
				      pass_value(given(program, is_transposed ? rows : columns)),
				      pass_value(given_for(program, "ld", matrix, ""))}});
	set_integer(&layout, "CUBLASLT_MATRIX_LAYOUT_ORDER",
		    given_for(program, "order", matrix, ""), 4, 0);
	set_integer(&layout, "CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT", given(program, "batchcount"), 4,
		    1);
	set_integer(&layout, "CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET",
		    given_for(program, "stride", matrix, ""), 8, 0);
	set_integer(&layout, "CUBLASLT_MATRIX_LAYOUT_BATCH_MODE", given(program, "batchmode"), 4,
		    0);
	return *call_argument(program, name) = pass_variable(layout.variable);
}

bool add_descriptors(struct replay_program *program, struct problem *problem)
{
	struct descriptor product =
		create(program, "cublasLtMatmulDesc", "cublasLtMatmulDesc_t", "computedesc",
		       (struct step){.arguments = {[1] = pass_value(given(program, "computetype")),
						   pass_value(given(program, "scaletype"))}});
	*call_argument(program, "computedesc") = pass_variable(product.variable);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_TRANSA", given(program, "transa"), 4, 0);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_TRANSB", given(program, "transb"), 4, 0);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_POINTER_MODE", given(program, "pointer_mode"),
		    4, 0);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET",
		    given(program, "smcounttarget"), 4, 0);
	place_scalars(program);
	if (!place_matrices(program, problem) || !add_epilogue(&product, problem) ||
	    !add_scales(&product, problem))
		return false;

	struct step heuristic = {
		function_named("cublasLtMatmulAlgoGetHeuristic"),
		.arguments = {program->call.arguments[0], pass_variable(product.variable)}};
	struct argument *next = &heuristic.arguments[2];
	*next++ = add_layout(program, "a", "m", "k");
	*next++ = add_layout(program, "b", "k", "n");
	*next++ = add_layout(program, "c", "m", "n");
	*next++ = add_layout(program, "d", "m", "n");

	struct descriptor preference =
		create(program, "cublasLtMatmulPreference", "cublasLtMatmulPreference_t",
		       "preference", (struct step){0});
	set_integer(&preference, "CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES",
		    given(program, "workspacesizeinbytes"), 8, 0);
	struct buffer *result = program_add_buffer(
		program, "heuristic",
		(struct layout){element_type_named("CUDA_R_64I"), HEURISTIC_RESULT_WORDS, 1, 0});
	struct variable *found = program_add_variable(program, "algorithms", "int");
	result->is_on_host = found->is_count_of_results = true;
	*next++ = pass_variable(preference.variable);
	*next++ = pass_value(integer_value(1));
	*next++ = *call_argument(program, "algo") = pass_buffer(result);
	*next = (struct argument){PASS_VARIABLE_ADDRESS, .variable = found};
	program_add_step(program, heuristic);
	return true;
}
