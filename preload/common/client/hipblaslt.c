/* hipblaslt-bench. A flag that only some releases have is printed only for a call that needs it, so
 * that most lines suit all of them. The order is that of the library's own log. */
#include "common/client/hipblaslt.h"

#include "common/base/count.h"
#include "common/client/client_form.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COLUMN_MAJOR 0
#define ROW_MAJOR 1
#define NO_SCALE (-1)
#define SCALAR_OPTION 1
#define VECTOR_OPTION 2
#define POINTER_MODE_DEVICE 1
#define POINTER_MODE_ALPHA_VECTOR 4

static const struct {
	const char *name;
	const char *word;
} enumerators[] = {
	{"N", "N"},
	{"T", "T"},
	{"C", "C"},
	{"HIP_R_16F", "f16_r"},
	{"HIP_R_16BF", "bf16_r"},
	{"HIP_R_32F", "f32_r"},
	{"HIP_R_64F", "f64_r"},
	{"HIP_C_32F", "f32_c"},
	{"HIP_C_64F", "f64_c"},
	{"HIP_R_4I", "i4_r"},
	{"HIP_R_8I", "i8_r"},
	{"HIP_R_32I", "i32_r"},
	{"HIP_R_8F_E4M3", "f8_r"},
	{"HIP_R_8F_E5M2", "bf8_r"},
	{"HIP_R_8F_E4M3_FNUZ", "f8_fnuz_r"},
	{"HIP_R_8F_E5M2_FNUZ", "bf8_fnuz_r"},
	{"HIP_R_6F_E2M3", "f6_r"},
	{"HIP_R_6F_E3M2", "bf6_r"},
	{"HIP_R_4F_E2M1", "f4_r"},
	{"HIPBLAS_COMPUTE_32F", "f32_r"},
	{"HIPBLAS_COMPUTE_32F_FAST_TF32", "xf32_r"},
	{"HIPBLAS_COMPUTE_32F_FAST_16F", "f32_f16_r"},
	{"HIPBLAS_COMPUTE_32F_FAST_16BF", "f32_bf16_r"},
	{"HIPBLAS_COMPUTE_64F", "f64_r"},
	{"HIPBLAS_COMPUTE_32I", "i32_r"},
};

static const struct epilogue {
	const char *name;
	struct epilogue_parts parts;
} epilogues[] = {
	{"HIPBLASLT_EPILOGUE_DEFAULT", {false, false, "", "none"}},
	{"HIPBLASLT_EPILOGUE_BIAS", {false, false, "d", "none"}},
	{"HIPBLASLT_EPILOGUE_RELU", {false, false, "", "relu"}},
	{"HIPBLASLT_EPILOGUE_RELU_BIAS", {false, false, "d", "relu"}},
	{"HIPBLASLT_EPILOGUE_RELU_AUX", {false, true, "", "relu"}},
	{"HIPBLASLT_EPILOGUE_RELU_AUX_BIAS", {false, true, "d", "relu"}},
	{"HIPBLASLT_EPILOGUE_DRELU", {true, true, "", "relu"}},
	{"HIPBLASLT_EPILOGUE_DRELU_BGRAD", {true, true, "d", "relu"}},
	{"HIPBLASLT_EPILOGUE_GELU", {false, false, "", "gelu"}},
	{"HIPBLASLT_EPILOGUE_GELU_BIAS", {false, false, "d", "gelu"}},
	{"HIPBLASLT_EPILOGUE_GELU_AUX", {false, true, "", "gelu"}},
	{"HIPBLASLT_EPILOGUE_GELU_AUX_BIAS", {false, true, "d", "gelu"}},
	{"HIPBLASLT_EPILOGUE_DGELU", {true, true, "", "gelu"}},
	{"HIPBLASLT_EPILOGUE_DGELU_BGRAD", {true, true, "d", "gelu"}},
	{"HIPBLASLT_EPILOGUE_BGRADA", {true, false, "a", "none"}},
	{"HIPBLASLT_EPILOGUE_BGRADB", {true, false, "b", "none"}},
	{"HIPBLASLT_EPILOGUE_SWISH_EXT", {false, false, "", "swish"}},
	{"HIPBLASLT_EPILOGUE_SWISH_BIAS_EXT", {false, false, "d", "swish"}},
	{"HIPBLASLT_EPILOGUE_CLAMP_EXT", {false, false, "", "clamp"}},
	{"HIPBLASLT_EPILOGUE_CLAMP_BIAS_EXT", {false, false, "d", "clamp"}},
	{"HIPBLASLT_EPILOGUE_CLAMP_AUX_EXT", {false, true, "", "clamp"}},
	{"HIPBLASLT_EPILOGUE_CLAMP_AUX_BIAS_EXT", {false, true, "d", "clamp"}},
	{"HIPBLASLT_EPILOGUE_SIGMOID_EXT", {false, false, "", "sigmoid"}},
	{"HIPBLASLT_EPILOGUE_SIGMOID_BIAS_EXT", {false, false, "d", "sigmoid"}},
	{"HIPBLASLT_EPILOGUE_SIGMOID", {false, false, "", "sigmoid"}},
};

/* The client numbers the scale modes in its own way. */
static const struct {
	int64_t mode;
	int64_t option;
} scales[] = {
	{NO_SCALE, 0}, {0, SCALAR_OPTION}, {3, VECTOR_OPTION},
	{2, 3},	       {1002, 4},	   {1003, 5},
	{1, 6},	       {1005, 7},	   {1004, 8},
	{1001, 1001},  {1006, 1006},	   {1007, 1007},
	{1008, 1008},  {1009, 1009},	   {1010, 1010},
	{1011, 1011},  {1012, 1012},	   {1013, 1013},
	{1014, 1014},  {1015, 1015},	   {1016, 1016},
	{1017, 1017},
};

/* A line that is being printed. */
struct product_line {
	FILE *out;
	const struct bench_command *command;
	const struct epilogue_parts *parts;
	enum hipblaslt_release release;
	uint64_t missing;
};

struct value scale_of_option(int64_t option)
{
	for (size_t i = 0; i < COUNT(scales); i++)
		if (scales[i].option == option)
			return integer_value(scales[i].mode);
	return (struct value){.kind = VALUE_UNKNOWN};
}

const char *epilogue_with(const struct epilogue_parts *parts)
{
	for (size_t i = 0; i < COUNT(epilogues); i++) {
		const struct epilogue_parts *listed = &epilogues[i].parts;
		if (listed->gradient == parts->gradient && listed->use_e == parts->use_e &&
		    strcmp(listed->bias_source, parts->bias_source) == 0 &&
		    strcmp(listed->activation, parts->activation) == 0)
			return epilogues[i].name;
	}
	return NULL;
}

static bool describe(const struct catalog_function *function, struct client_form *form)
{
	if (strcmp(catalog_text(function->name), "hipblasLtMatmul") != 0)
		return false;
	form_add_flags(
		form, function,
		"-m -n -k --lda --ldb --ldc --ldd --stride_a --stride_b --stride_c --stride_d "
		"--alpha --beta --transA --transB --batch_count "
		"--a_type --b_type --c_type --d_type --scale_type --bias_type --compute_type");
	return true;
}

static const char *enumerator_word(const struct field *field, const struct enumerator *member)
{
	(void)field;
	for (size_t i = 0; i < COUNT(enumerators); i++)
		if (strcmp(enumerators[i].name, member->name) == 0)
			return enumerators[i].word;
	return NULL;
}

static struct client_word real_word(double real, bool single_precision)
{
	(void)single_precision;
	struct client_word word;
	/* The library's six decimals would turn a small factor into 0, which skips work. */
	if ((real != 0 && fabs(real) < 1e-3) ||
	    snprintf(word.text, sizeof word.text, "%f", real) >= (int)sizeof word.text)
		snprintf(word.text, sizeof word.text, "%g", real);
	return word;
}

static struct value input_of(const struct bench_command *command, const char *name)
{
	return routine_input(command->routine, command->inputs, name);
}

/* One of a matrix's values, such as lda. */
static struct value input_for(const struct bench_command *command, const char *prefix, char matrix)
{
	char name[sizeof "stridea"];
	snprintf(name, sizeof name, "%s%c", prefix, matrix);
	return input_of(command, name);
}

static int64_t length_of(const struct bench_command *command, char matrix, bool wants_rows)
{
	struct value operation = input_for(command, "trans", matrix);
	bool is_transposed = operation.text && *operation.text != 'N';
	const char *rows = matrix == 'b' ? "k" : "m";
	const char *columns = matrix == 'a' ? "k" : "n";
	return input_of(command, wants_rows != is_transposed ? rows : columns).integer;
}

int64_t least_leading_dimension(const struct bench_command *command, char matrix)
{
	return length_of(command, matrix, true);
}

int64_t least_stride(const struct bench_command *command, char matrix)
{
	int64_t stride;
	return __builtin_mul_overflow(input_for(command, "ld", matrix).integer,
				      length_of(command, matrix, false), &stride)
		       ? INT64_MAX
		       : stride;
}

bool needs_any_stride(const struct bench_command *command)
{
	if (input_of(command, "batchcount").integer <= 1 || input_of(command, "batchmode").integer)
		return false;
	for (const char *matrix = "abcd"; *matrix; matrix++) {
		struct value stride = input_for(command, "stride", *matrix);
		if (stride.kind != VALUE_UNKNOWN && stride.integer < least_stride(command, *matrix))
			return true;
	}
	return false;
}

static void leave_out(struct product_line *line, const char *name)
{
	const struct field *field = routine_field(line->command->routine, span_of(name));
	line->missing |= field ? (uint64_t)1 << field->word : 0;
}

/* An input's value, or 0 if it is unknown. If it `matters`, the line's comment then lists it as
 * unknown. */
static int64_t number_of(struct product_line *line, const char *name, bool matters)
{
	struct value value = input_of(line->command, name);
	if (value.kind == VALUE_UNKNOWN && matters)
		leave_out(line, name);
	return value.kind == VALUE_UNKNOWN ? 0 : value.integer;
}

static bool type_has(const struct product_line *line, const char *name, const char *part)
{
	const char *type = input_of(line->command, name).text;
	return type && strstr(type, part);
}

/* Whether a type is a narrow real. The library applies scales only to products that have one. */
static bool is_narrow(const struct product_line *line, const char *name)
{
	return type_has(line, name, "F_E") || type_has(line, name, "_4I");
}

static void print_input_scale(struct product_line *line, const char *name, const char *flag)
{
	struct value mode = input_of(line->command, name);
	int64_t option = -1;
	for (size_t i = 0; i < COUNT(scales) && mode.kind != VALUE_UNKNOWN; i++)
		option = scales[i].mode == mode.integer ? scales[i].option : option;
	if (option < 0 || (option > 0 && line->release == HIPBLASLT_ROCM_6_0)) {
		if (is_narrow(line, "atype") || is_narrow(line, "btype"))
			leave_out(line, name);
	} else if (option > 0 && line->release > HIPBLASLT_ROCM_6_3) {
		fprintf(line->out, " %s %" PRId64, flag, option);
	} else if (option > 0 && line->release == HIPBLASLT_ROCM_6_3) {
		fprintf(line->out, " %s %s", flag, option == VECTOR_OPTION ? "v" : "s");
	} else if (option > 0) {
		fprintf(line->out, " %s", flag);
	}
}

/* `off` is the input's value in a call that does without it. */
static void print_output_option(struct product_line *line, const char *name, int64_t off,
				const char *words, enum hipblaslt_release since)
{
	struct value value = input_of(line->command, name);
	if (value.kind != VALUE_UNKNOWN && value.integer == off)
		return;
	if (value.kind != VALUE_UNKNOWN && line->release >= since)
		fprintf(line->out, " %s", words);
	else if (is_narrow(line, "dtype"))
		leave_out(line, name);
}

/* Only a product of a transposed A and a plain B, in 16 bits or fewer, can be swizzled. */
static void print_swizzle(struct product_line *line, const char *order, const char *type,
			  const char *flag)
{
	const char *transa = input_of(line->command, "transa").text;
	const char *transb = input_of(line->command, "transb").text;
	bool is_possible = transa && *transa == 'T' && transb && *transb == 'N' &&
			   (is_narrow(line, type) || type_has(line, type, "_16"));
	if (number_of(line, order, is_possible) != COLUMN_MAJOR)
		fprintf(line->out, " %s", flag);
}

static bool scales_by_vector(const struct product_line *line)
{
	return input_of(line->command, "pointer_mode").integer ==
	       (line->release == HIPBLASLT_ROCM_6_0 ? POINTER_MODE_DEVICE
						    : POINTER_MODE_ALPHA_VECTOR);
}

/* The newest client needs the stride of a bias gradient to be at least the vector's length. For any
 * other bias, the client refuses a stride that is longer than the vector. */
static void print_bias(struct product_line *line, bool is_batch)
{
	char source = *line->parts->bias_source;
	int64_t length = input_of(line->command, source == 'b' ? "n" : "m").integer;
	int64_t stride = is_batch ? number_of(line, "biasstride", true) : 0;
	fprintf(line->out, " --bias_vector --bias_source %c", source);
	if (source != 'd' && line->release == HIPBLASLT_NEWEST && stride < length)
		stride = length;
	if (source == 'd' && stride > length) {
		leave_out(line, "biasstride");
		stride = length;
	}
	if (stride > 0)
		fprintf(line->out, " --bias_stride %" PRId64, stride);
}

static void print_options(struct product_line *line)
{
	bool is_batch = input_of(line->command, "batchcount").integer > 1;
	/* A batch of pointers has no use for strides. */
	bool may_be_listed = is_batch && input_of(line->command, "strided").integer == 0;
	int64_t batch_mode = number_of(line, "batchmode", may_be_listed);
	if (batch_mode)
		fprintf(line->out, " --batch_mode %" PRId64, batch_mode);
	print_input_scale(line, "scalea", "--scaleA");
	print_input_scale(line, "scaleb", "--scaleB");
	print_output_option(line, "scalec", NO_SCALE, "--scaleC 1", HIPBLASLT_ROCM_7_2);
	print_output_option(line, "scaled", NO_SCALE, "--scaleD 1", HIPBLASLT_ROCM_7_2);
	print_swizzle(line, "ordera", "atype", "--swizzleA");
	print_swizzle(line, "orderb", "btype", "--swizzleB");
	fputs(scales_by_vector(line) ? " --scaleAlpha_vector" : "", line->out);
	print_output_option(line, "amaxd", 0, "--amaxD", HIPBLASLT_ROCM_6_2);
	fputs(line->parts->gradient ? " --gradient" : "", line->out);
	fputs(line->parts->use_e ? " --use_e" : "", line->out);
	if (*line->parts->bias_source)
		print_bias(line, is_batch);
}

/* ROCm 6's client has one word for both kinds of an 8-bit float, and chooses by the GPU. */
static bool print_flag(struct product_line *line, const struct client_flag *flag)
{
	if (line->release > HIPBLASLT_ROCM_6_4 || !type_has(line, flag->argument, "_FNUZ"))
		return print_client_flag(line->out, &hipblaslt_client, flag, line->command,
					 &line->missing);
	fprintf(line->out, " %.*s %s", (int)flag->name.length, flag->name.start,
		type_has(line, flag->argument, "E4M3") ? "f8_r" : "bf8_r");
	return true;
}

/* Prints the flag, with the options that the library logs before it. */
static bool print_up_to(struct product_line *line, const struct client_flag *flag)
{
	const struct bench_command *command = line->command;
	if (span_is(flag->name, "--stride_a") && line->parts->use_e &&
	    input_of(command, "lde").integer > input_of(command, "m").integer)
		fprintf(line->out, " --lde %" PRId64, input_of(command, "lde").integer);
	if (span_is(flag->name, "--a_type"))
		print_options(line);
	if (span_is(flag->name, "--compute_type") && line->parts->use_e &&
	    input_of(command, "auxtype").kind != VALUE_UNKNOWN &&
	    input_of(command, "auxtype").integer != input_of(command, "dtype").integer &&
	    !print_flag(line, &(struct client_flag){span_of("--aux_type"), "auxtype", NULL}))
		return false;
	bool is_unused = (span_is(flag->name, "--bias_type") && !*line->parts->bias_source) ||
			 (span_is(flag->name, "--alpha") && scales_by_vector(line) &&
			  input_of(command, "alpha").kind == VALUE_UNKNOWN);
	return is_unused || print_flag(line, flag);
}

static bool has_client_order(const struct bench_command *command)
{
	return input_of(command, "ordera").integer != ROW_MAJOR &&
	       input_of(command, "orderb").integer != ROW_MAJOR &&
	       input_of(command, "orderc").integer == COLUMN_MAJOR &&
	       input_of(command, "orderd").integer == COLUMN_MAJOR;
}

static const struct epilogue_parts *parts_of(struct product_line *line)
{
	struct value epilogue = input_of(line->command, "epilogue");
	if (epilogue.kind == VALUE_UNKNOWN) {
		leave_out(line, "epilogue");
		return &epilogues[0].parts;
	}
	for (size_t i = 0; epilogue.text && i < COUNT(epilogues); i++)
		if (strcmp(epilogues[i].name, epilogue.text) == 0)
			return &epilogues[i].parts;
	return NULL;
}

bool print_hipblaslt_for(FILE *out, const struct bench_command *command,
			 enum hipblaslt_release release, uint64_t *missing)
{
	struct client_form form;
	struct product_line line = {out, command, .release = release};
	line.parts = parts_of(&line);
	/* Without its sizes, the line would time the client's default product. */
	if (!describe_form(&hipblaslt_client, command->routine->catalog, &form) || !line.parts ||
	    !has_client_order(command) || input_of(command, "m").kind == VALUE_UNKNOWN)
		return false;
	fputs(hipblaslt_client.program, out);
	for (const struct client_flag *flag = form.flags; flag < form.flags + form.count; flag++)
		if (!print_up_to(&line, flag))
			return false;
	if (strcmp(line.parts->activation, "none") != 0)
		fprintf(out, " --activation_type %s", line.parts->activation);
	/* ROCm 7.2's client takes this word, and then applies no activation. */
	if (strcmp(line.parts->activation, "sigmoid") == 0 && release < HIPBLASLT_NEWEST)
		leave_out(&line, "epilogue");
	fputs(needs_any_stride(command) ? " --any_stride" : "", out);
	if (number_of(&line, "otherattribute", true) > 0)
		leave_out(&line, "otherattribute");
	*missing |= line.missing;
	return true;
}

/* Tells the release from the version in the file's name, as in libhipblaslt.so.0.10.60300. */
static enum hipblaslt_release release_of(const char *library)
{
	const char *name = library ? strrchr(library, '/') : NULL;
	const char *version = name ? strstr(name, ".so.") : NULL;
	if (!version)
		return HIPBLASLT_NEWEST;
	char *end;
	long major = strtol(version + strlen(".so."), &end, 10);
	long minor = *end == '.' ? strtol(end + 1, NULL, 10) : INT32_MAX;
	if (major > 0)
		return major == 1 && minor <= 2 ? HIPBLASLT_ROCM_7_2 : HIPBLASLT_NEWEST;
	return minor <= 6    ? HIPBLASLT_ROCM_6_0
	       : minor == 7  ? HIPBLASLT_ROCM_6_1
	       : minor == 8  ? HIPBLASLT_ROCM_6_2
	       : minor <= 10 ? HIPBLASLT_ROCM_6_3
			     : HIPBLASLT_ROCM_6_4;
}

bool print_hipblaslt_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	return print_hipblaslt_for(out, command, release_of(command->library), missing);
}

/* The flags whose values are checked. Any other flag is kept as it is. */
static const struct client_option options[] = {
	{"--lde", "#"},		{"--stride_e", "#"},  {"--batch_mode", "#"},
	{"--bias_stride", "#"}, {"--rotating", "#"},  {"--solution_index", "#"},
	{"--cold_iters", "#"},	{"--iters", "#"},     {"--device", "#"},
	{"--swizzleA", NULL},	{"--swizzleB", NULL}, {"--bias_vector", NULL},
	{"--gradient", NULL},	{"--use_e", NULL},    {"--any_stride", NULL},
	{NULL, NULL},
};

static const struct client_synonym synonyms[] = {
	{"--sizem", "-m", false},
	{"--sizen", "-n", false},
	{"--sizek", "-k", false},
	{NULL, NULL, false},
};

const struct bench_client hipblaslt_client = {
	.family = "hipblaslt",
	.program = "hipblaslt-bench",
	.describe = describe,
	.enumerator_word = enumerator_word,
	.real_word = real_word,
	.print = print_hipblaslt_command,
	.options = options,
	.synonyms = synonyms,
	.defaults = "-r f16_r -m 128 -n 128 -k 128 --alpha 1 --beta 0 --transA N --transB N "
		    "--batch_count 1 --compute_type f32_r",
};
