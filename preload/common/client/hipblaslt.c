/* hipblaslt-bench, with the flags that hipBLASLt 0.11 logs. Later clients take them too. */
#include "common/client/hipblaslt.h"

#include "common/client/client_form.h"
#include "common/count.h"

#include <string.h>

#define COLUMN_MAJOR 0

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
};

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
	if (snprintf(word.text, sizeof word.text, "%f", real) >= (int)sizeof word.text)
		snprintf(word.text, sizeof word.text, "%g", real);
	return word;
}

static bool is_column_major(const struct bench_command *command)
{
	static const char *const orders[] = {"ordera", "orderb", "orderc", "orderd"};
	for (size_t i = 0; i < COUNT(orders); i++)
		if (routine_input(command->routine, command->inputs, orders[i]).integer !=
		    COLUMN_MAJOR)
			return false;
	return true;
}

static const struct epilogue_parts *parts_of(const struct bench_command *command, uint64_t *missing)
{
	const struct field *field = routine_field(command->routine, span_of("epilogue"));
	struct value epilogue = routine_input(command->routine, command->inputs, "epilogue");
	if (epilogue.kind == VALUE_UNKNOWN) {
		*missing |= field ? (uint64_t)1 << field->word : 0;
		return &epilogues[0].parts;
	}
	for (size_t i = 0; epilogue.text && i < COUNT(epilogues); i++)
		if (strcmp(epilogues[i].name, epilogue.text) == 0)
			return &epilogues[i].parts;
	return NULL;
}

static void print_parts(FILE *out, const struct epilogue_parts *parts)
{
	fputs(parts->gradient ? " --gradient" : "", out);
	fputs(parts->use_e ? " --use_e" : "", out);
	if (*parts->bias_source)
		fprintf(out, " --bias_vector --bias_source %s", parts->bias_source);
}

bool print_hipblaslt_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	struct client_form form;
	const struct epilogue_parts *parts = parts_of(command, missing);
	/* Without its sizes, the line would time the client's default product. */
	if (!describe_form(&hipblaslt_client, command->routine->catalog, &form) || !parts ||
	    !is_column_major(command) ||
	    routine_input(command->routine, command->inputs, "m").kind == VALUE_UNKNOWN)
		return false;
	fprintf(out, "%s --api_method c", hipblaslt_client.program);
	for (const struct client_flag *flag = form.flags; flag < form.flags + form.count; flag++) {
		uint64_t harmless = 0;
		bool is_unused = span_is(flag->name, "--bias_type") && !*parts->bias_source;
		if (span_is(flag->name, "--a_type"))
			print_parts(out, parts);
		if (!print_client_flag(out, &hipblaslt_client, flag, command,
				       is_unused ? &harmless : missing))
			return false;
	}
	if (strcmp(parts->activation, "none") != 0)
		fprintf(out, " --activation_type %s", parts->activation);
	return true;
}

#define TYPES "f32_r f16_r bf16_r f8_r bf8_r f8_fnuz_r bf8_fnuz_r"

static const struct client_option options[] = {
	{"--api_method", "c cpp mix"},
	{"--lde", "#"},
	{"--stride_e", "#"},
	{"--scaleA", " # s v"}, /* a switch before 6.3 */
	{"--scaleB", " # s v"},
	{"--scaleC", " #"},
	{"--scaleD", " #"},
	{"--scaleAlpha_vector", NULL},
	{"--swizzleA", NULL},
	{"--swizzleB", NULL},
	{"--amaxD", NULL},
	{"--gradient", NULL},
	{"--use_e", NULL},
	{"--aux_type", TYPES},
	{"--bias_vector", NULL},
	{"--bias_source", "a b d"},
	{"--activation_type", "none relu gelu swish clamp sigmoid"},
	{"--activation_arg1", "#"},
	{"--activation_arg2", "#"},
	{"--compute_input_typeA", TYPES},
	{"--compute_input_typeB", TYPES},
	{"--splitk", "#"},
	{"--wgm", "#"},
	{"--algo_method", "index heuristic all"},
	{"--solution_index", "#"},
	{"--requested_solution", "#"},
	{"--workspace", "#"},
	{"--c_equal_d", NULL},
	{"--any_stride", NULL},
	{"--flush", NULL},
	{"--use_gpu_timer", NULL},
	{"--print_kernel_info", NULL},
	{"--initialization", "rand_int trig_float hpl special zero"},
	{"--rotating", "#"},
	{"--device", "#"},
	{"-j", "#"},
	{"--cold_iters", "#"},
	{"-i", "#"},
	{"--iters", "#"},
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
};
