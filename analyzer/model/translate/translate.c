/* A function counts as an equivalent only if it has the operation's name and every argument on
 * either side is accounted for. So a function with the same name and another meaning is refused,
 * and not mistranslated. */
#include "model/translate/translate.h"

#include "common/base/prefix.h"
#include "common/catalog/lists.h"
#include "model/translate/convolution.h"
#include "model/translate/layout.h"
#include "model/translate/names.h"
#include "model/translate/values.h"

#include <string.h>

/* Only hipBLASLt has these, and a call that does without one has 0. */
#define HIPBLASLT_EXTRAS "biasstride otherattribute"
/* Only cuBLASLt has these, and a call that does without one has SCALE_NONE. */
#define CUBLASLT_EXTRAS "scaleout scaleaux"
/* Old traces lack these arguments of the Lt products. */
#define LT_OPTIONS "scalea scaleb scalec scaled amaxd batchmode"

#define ROCBLAS_XF32_MATH 1
#define CUBLAS_TF32_MATH 3
#define CUBLAS_MATH_MASK 15 /* the higher bits are flags */

#define ALPHA_VECTOR_MODES \
	"CUBLASLT_POINTER_MODE_DEVICE_VECTOR CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO " \
	"CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"

/* A function that lacks the first argument behaves as if it were equal to the second. */
static const struct implied {
	const char *name;
	const char *equal_to;
	const char *stems;
} implied_arguments[] = {
	{"ldc", "ldb", "trmm"},	    {"ldc", "lda", "getri"},	    {"ldd", "ldc", "gemm"},
	{"dtype", "ctype", "gemm"}, {"strided", "stridec", "gemm"}, {"m", "n", "getrf"},
};

static const enum target rocm_targets[] = {TARGET_ROCBLAS, TARGET_HIPBLASLT, TARGET_ROCSOLVER};
static const enum target diag_targets[] = {TARGET_CPU, TARGET_CUBLAS, TARGET_CUBLASLT,
					   TARGET_CUSOLVER};

bool needs_translation(const struct routine *routine, enum bench_target target)
{
	bool has_client = is_among(routine->family, catalog_rocm_client_families);
	if (target == BENCH_TARGET_ROCM)
		return !has_client && !is_among(routine->family, catalog_rocm_runtime_families);
	return (target == BENCH_TARGET_DIAG && has_client) || is_graph_convolution(routine);
}

static bool read_arguments(const struct routine *routine, const uint64_t *inputs, uint64_t varying,
			   struct operation *operation)
{
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field))
			continue;
		struct argument argument = {.name = common_argument_name(operation, field->name),
					    .varies = varying >> field->word & 1};
		bool is_valid = read_common_value(routine, field, inputs, &argument.value);
		bool scales_by_vector = argument.value.kind == VALUE_TEXT &&
					is_among(argument.value.text, ALPHA_VECTOR_MODES);
		if (is_among(argument.name, catalog_library_settings) && !scales_by_vector)
			continue;
		if (!is_valid || operation->count == COUNT(operation->arguments))
			return false;
		operation->arguments[operation->count++] = argument;
	}
	return true;
}

/* Carries over the TF32 math mode. It is the only mode that both vendors have, and it affects only
 * products of floats. */
static void keep_tensor_floats(const struct routine *routine, const uint64_t *inputs,
			       struct operation *operation)
{
	struct value mode = routine_input(routine, inputs, "math_mode");
	const char *type = argument_value(operation, "atype").text;
	const char *compute = argument_value(operation, "computetype").text;
	bool has_floats = type ? strcmp(type, "CUDA_R_32F") == 0 : operation->precision == 's';
	bool is_asked = strcmp(routine->family, "rocblas") == 0
				? mode.integer == ROCBLAS_XF32_MATH
				: (mode.integer & CUBLAS_MATH_MASK) == CUBLAS_TF32_MATH;
	if (strcmp(operation->stem, "gemm") == 0 && has_floats &&
	    (is_asked || (compute && strstr(compute, "_FAST_TF32"))))
		set_argument(operation, "mathmode", text_value("CUBLAS_TF32_TENSOR_OP_MATH"));
}

/* A bias type that the program chose goes to hipBLASLt. The other way it is left out, since a
 * hipBLASLt call has one even if the program chose none. */
static void keep_bias_type(const struct routine *routine, const uint64_t *inputs,
			   struct operation *operation)
{
	struct value type = routine_input(routine, inputs, "biastype");
	if (strcmp(routine->family, "cublaslt") == 0 && type.kind == VALUE_TEXT)
		set_argument(operation, "biastype", type);
}

static bool read_operation(const struct routine *routine, const uint64_t *inputs, uint64_t varying,
			   struct operation *operation)
{
	if (!read_operation_name(routine, operation) ||
	    !read_arguments(routine, inputs, varying, operation) || !make_column_major(operation))
		return false;
	keep_tensor_floats(routine, inputs, operation);
	keep_bias_type(routine, inputs, operation);
	if (strcmp(operation->stem, "gels") == 0 && !find_argument(operation, "transa"))
		set_argument(operation, "transa", letter_value('N'));
	if (strcmp(operation->stem, "gesvdx") == 0)
		for (size_t i = 0; i < operation->count; i++)
			if (argument_letter(operation, operation->arguments[i].name) == 'S')
				operation->arguments[i].value = letter_value('V');
	return operation->precision || strcmp(operation->stem, "gemm") != 0 ||
	       settle_gemm_types(operation);
}

static const struct implied *find_implied(const struct operation *operation, const char *name)
{
	for (size_t i = 0; i < COUNT(implied_arguments); i++)
		if (strcmp(name, implied_arguments[i].name) == 0 &&
		    is_among(operation->stem, implied_arguments[i].stems))
			return &implied_arguments[i];
	return NULL;
}

/* Works out an argument that the target needs and the source call did not have. False if that
 * cannot be done. */
static bool derive(struct operation *operation, const char *name, struct value *value)
{
	const struct implied *implied = find_implied(operation, name);
	if (implied) {
		*value = argument_value(operation, implied->equal_to);
		return true;
	}
	/* The legacy cuBLAS forms do not have their scalars recorded. */
	if (is_among(operation->stem, "rotg rotmg") || is_among(name, LT_OPTIONS)) {
		*value = unknown_value();
		return true;
	}
	if (is_among(name, HIPBLASLT_EXTRAS)) {
		*value = integer_value(0);
		return true;
	}
	if (is_among(name, CUBLASLT_EXTRAS)) {
		*value = text_value("SCALE_NONE");
		return true;
	}
	/* The stride between a batch's pivots or Householder scalars is taken to leave no gap. */
	*value = argument_value(operation, "n");
	if (find_argument(operation, "m"))
		*value = smaller_value(*value, argument_value(operation, "m"));
	return strcmp(name, "stridep") == 0;
}

static bool is_same(struct value a, struct value b)
{
	if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
		return strcmp(a.text, b.text) == 0;
	return a.kind == b.kind && a.integer == b.integer;
}

/* Whether the call stays the same without an argument that the target does not have. */
static bool may_leave_out(struct operation *operation, const struct argument *argument)
{
	const struct implied *implied = find_implied(operation, argument->name);
	if (implied)
		return argument->value.kind == VALUE_UNKNOWN ||
		       is_same(argument->value, argument_value(operation, implied->equal_to));
	if (is_among(argument->name, HIPBLASLT_EXTRAS))
		return argument->value.kind == VALUE_UNKNOWN
			       ? strcmp(argument->name, "otherattribute") != 0
			       : argument->value.integer == 0;
	if (is_among(argument->name, CUBLASLT_EXTRAS))
		return argument->value.kind == VALUE_UNKNOWN ||
		       is_same(argument->value, text_value("SCALE_NONE"));
	return operation->batching == BATCH_POINTERS && has_prefix(argument->name, "stride");
}

static bool write_arguments(struct operation *operation, struct translation *translation)
{
	const struct routine *routine = translation->draft.function->routine;
	bool is_used[COUNT(operation->arguments)] = {false};
	translation->varying = translation->left_to_client = 0;
	FOR_EACH_FIELD(field, routine) {
		if (!field_is_in_shape(routine, field))
			continue;
		const char *name = common_argument_name(operation, field->name);
		const struct argument *argument = find_argument(operation, name);
		struct value value = unknown_value();
		if (argument) {
			value = argument->value;
			is_used[argument - operation->arguments] = true;
			translation->varying |= (uint64_t)argument->varies << field->word;
		} else if (is_among(name, catalog_library_settings)) {
			translation->left_to_client |= (uint64_t)1 << field->word;
		} else if (!derive(operation, name, &value)) {
			return false;
		}
		if (!write_common_value(&translation->draft, field, value))
			return false;
	}
	for (size_t i = 0; i < operation->count; i++)
		if (!is_used[i] && !may_leave_out(operation, &operation->arguments[i]))
			return false;
	return true;
}

/* NVIDIA's batched gels and potrs have arguments for cases that they do not support. */
static bool exceeds_nvidia_batches(struct operation *operation)
{
	struct value m = argument_value(operation, "m");
	char transa = argument_letter(operation, "transa");
	if (strcmp(operation->stem, "gels") == 0)
		return (transa && transa != 'N') ||
		       (m.kind != VALUE_UNKNOWN &&
			m.integer < argument_value(operation, "n").integer);
	return strcmp(operation->stem, "potrs") == 0 &&
	       argument_value(operation, "nrhs").integer > 1;
}

static bool write_call(struct operation operation, enum target target,
		       struct translation *translation)
{
	if (target == TARGET_ROCSOLVER && !is_among(operation.stem, catalog_rocsolver_stems))
		return false;
	if ((target == TARGET_CUBLAS || target == TARGET_CUSOLVER) &&
	    exceeds_nvidia_batches(&operation))
		return false;
	if (target == TARGET_CUBLAS)
		use_cublas_types(&operation);
	if (target == TARGET_CUBLASLT && strcmp(operation.stem, LT_STEM) == 0)
		use_cublaslt_types(&operation);
	if (target == TARGET_HIPBLASLT && strcmp(operation.stem, LT_STEM) == 0 &&
	    !use_hipblaslt_types(&operation))
		return false;
	return start_target_draft(&translation->draft, &operation, target) &&
	       write_arguments(&operation, translation);
}

static bool write_for_target(const struct operation *operation, enum bench_target target,
			     struct translation *translation)
{
	const enum target *targets = target == BENCH_TARGET_ROCM ? rocm_targets : diag_targets;
	size_t count = target == BENCH_TARGET_ROCM ? COUNT(rocm_targets) : COUNT(diag_targets);
	for (size_t i = 0; i < count; i++)
		if (write_call(*operation, targets[i], translation))
			return true;
	return false;
}

bool translate(const struct routine *routine, const uint64_t *inputs, uint64_t varying,
	       enum bench_target target, struct translation *translation)
{
	if (is_cudnn_convolution(routine)) {
		*translation = (struct translation){.varying = varying};
		return translate_convolution(routine, inputs, target == BENCH_TARGET_ROCM,
					     &translation->draft, &translation->varying);
	}
	struct operation operation;
	if (!read_operation(routine, inputs, varying, &operation))
		return false;
	if (write_for_target(&operation, target, translation))
		return true;
	if ((types_to_precision(&operation) || precision_to_types(&operation)) &&
	    write_for_target(&operation, target, translation))
		return true;
	if (operation.batching != BATCH_STRIDED)
		return false;
	/* An array of pointers can name the same matrices. */
	operation.batching = BATCH_POINTERS;
	return write_for_target(&operation, target, translation);
}
