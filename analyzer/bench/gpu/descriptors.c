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
/* Block scales are stored in tiles of this many rows and columns. */
#define SCALE_TILE_ROWS 128
#define SCALE_TILE_COLUMNS 4

/* Indexed by cublasLtMatmulMatrixScale_t. */
static const struct scaling {
	const char *type;
	double one;
	size_t block; /* how many elements along k share a scale; 0 for all */
} scalings[] = {
	{"CUDA_R_32F", 1, 0}, {"CUDA_R_8F_E4M3", 1, 16}, {"CUDA_R_8U", 127, 32},
	{"CUDA_R_32F", 1, 0}, {"CUDA_R_32F", 1, 128},	 {"CUDA_R_32F", 1, 128},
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

/* The element type that cuBLASLt assumes for the bias and auxiliary arrays. It is usually D's. */
static const struct element_type *epilogue_type(struct replay_program *program)
{
	const struct element_type *a = buffer_named(program, "a")->layout.type;
	const struct element_type *c = buffer_named(program, "c")->layout.type;
	const struct element_type *d = buffer_named(program, "d")->layout.type;
	bool is_fp8 = a->kind == PART_NARROW && a->part_size == 1;
	if (d->kind == PART_INTEGER)
		return element_type_named("CUDA_R_32F");
	if (d->part_size == 1)
		return c;
	return is_fp8 && d->kind == PART_REAL ? element_type_named("CUDA_R_16BF") : d;
}

static bool add_epilogue(const struct descriptor *product, struct problem *problem)
{
	struct replay_program *program = product->program;
	struct value epilogue = given(program, "epilogue");
	const struct element_type *type = epilogue_type(program);
	size_t m = given_size(program, "m");
	size_t n = given_size(program, "n");
	size_t batches = given_size(program, "batchcount");
	size_t leading = (m + AUXILIARY_ALIGNMENT - 1) / AUXILIARY_ALIGNMENT * AUXILIARY_ALIGNMENT;
	if ((double)leading * (double)n * (double)batches > MOST_ELEMENTS)
		return FAIL(problem, "impossible size: %zu products of %zu by %zu", batches, m, n);
	set_integer(product, "CUBLASLT_MATMUL_DESC_EPILOGUE", epilogue, 4, 1);
	if (epilogue.integer & (EPILOGUE_BIAS | EPILOGUE_BIAS_GRADIENT))
		set_array(product, "CUBLASLT_MATMUL_DESC_BIAS_POINTER", "bias",
			  (struct layout){type, m > n ? m : n, 1, 0});
	if (!(epilogue.integer & EPILOGUE_AUXILIARY))
		return true;
	set_array(product, "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER", "auxiliary",
		  (struct layout){type, leading * n * batches, 1, 0});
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

/* `rows` is "m" for A, "n" for B, and NULL for a matrix that can have only one scale. Every scale
 * is 1. */
static bool add_scale(const struct descriptor *product, const char *matrix, const char *rows,
		      struct problem *problem)
{
	struct replay_program *program = product->program;
	int64_t mode = given_for(program, "scale", matrix, "").integer;
	if (mode == NO_SCALE)
		return true;
	if (mode < 0 || mode >= (rows ? (int64_t)COUNT(scalings) : 1))
		return FAIL(problem, "cublasLtMatmul cannot be replayed with this scale%s", matrix);
	const struct scaling *scaling = &scalings[mode];
	size_t k = given_size(program, "k");
	size_t blocks = scaling->block ? rounded_up(k, scaling->block) / scaling->block : 1;
	double count = mode == 0 ? 1
				 : (double)rounded_up(given_size(program, rows), SCALE_TILE_ROWS) *
					   (double)rounded_up(blocks, SCALE_TILE_COLUMNS) *
					   (double)given_size(program, "batchcount");
	char attribute[64];
	char name[16];
	snprintf(name, sizeof name, "scale%s", matrix);
	if (!check_element_count(name, count, problem))
		return false;
	snprintf(attribute, sizeof attribute, "CUBLASLT_MATMUL_DESC_%c_SCALE_MODE",
		 upper_case(*matrix));
	set_integer(product, attribute, integer_value(mode), 4, 0);
	snprintf(attribute, sizeof attribute, "CUBLASLT_MATMUL_DESC_%c_SCALE_POINTER",
		 upper_case(*matrix));
	set_array(product, attribute, name,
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
	return add_scale(product, "a", "m", problem) && add_scale(product, "b", "n", problem) &&
	       add_scale(product, "c", NULL, problem) && add_scale(product, "d", NULL, problem);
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
	return *call_argument(program, name) = pass_variable(layout.variable);
}

bool add_descriptors(struct replay_program *program, struct problem *problem)
{
	if (given(program, "batchmode").integer)
		return FAIL(problem, "cublasLtMatmul cannot be replayed with a batch of pointers");
	struct descriptor product =
		create(program, "cublasLtMatmulDesc", "cublasLtMatmulDesc_t", "computedesc",
		       (struct step){.arguments = {[1] = pass_value(given(program, "computetype")),
						   pass_value(given(program, "scaletype"))}});
	*call_argument(program, "computedesc") = pass_variable(product.variable);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_TRANSA", given(program, "transa"), 4, 0);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_TRANSB", given(program, "transb"), 4, 0);
	set_integer(&product, "CUBLASLT_MATMUL_DESC_POINTER_MODE", given(program, "pointer_mode"),
		    4, 0);
	place_scalars(program);
	if (!add_epilogue(&product, problem) || !add_scales(&product, problem))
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
