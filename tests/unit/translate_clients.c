/* Holds the --target rocm line of every CPU and CUDA function against the clients' data. */
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/client/bench_line.h"
#include "model/translate/translate.h"
#include "seeded.h"

#include <stdlib.h>
#include <string.h>

/* No hipblaslt-bench of ROCm 6 has complex types, however they are spelled. */
#define LACKS_COMPLEX(release) " --lacks " release ":f32_c --lacks " release ":f64_c"
#define EXCUSES \
	LACKS_COMPLEX("6.0.0") \
	LACKS_COMPLEX("6.1.2") LACKS_COMPLEX("6.2.2") LACKS_COMPLEX("6.3") LACKS_COMPLEX("6.4.2")
#define CHECKER "python3 -B '" SOURCE_DIR "/tests/clients/check_lines.py'" EXCUSES

/* The types of the operands, the results and the arithmetic, which is named in two ways. */
static const char *const precisions[][4] = {
	{"CUDA_R_32F", "CUDA_R_32F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"},
	{"CUDA_R_32F", "CUDA_R_32F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F_FAST_TF32"},
	{"CUDA_R_64F", "CUDA_R_64F", "CUDA_R_64F", "CUBLAS_COMPUTE_64F"},
	{"CUDA_R_16F", "CUDA_R_16F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"},
	{"CUDA_R_16BF", "CUDA_R_32F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"},
	{"CUDA_R_8F_E4M3", "CUDA_R_16F", "CUDA_R_32F", "CUBLAS_COMPUTE_32F"},
	{"CUDA_C_32F", "CUDA_C_32F", "CUDA_C_32F", "CUBLAS_COMPUTE_32F"},
	{"CUDA_C_64F", "CUDA_C_64F", "CUDA_C_64F", "CUBLAS_COMPUTE_64F"},
};

static void set_type(struct call_draft *draft, const struct field *field, const char *const *types)
{
	bool is_operand = strchr("abx", *field->name) && field->name[1] == 't';
	bool is_arithmetic = strstr("computetype scaletype executiontype alphatype", field->name);
	if (!draft_set(draft, field, text_value(types[is_operand ? 0 : is_arithmetic ? 2 : 1])))
		draft_set(draft, field, text_value(types[3]));
}

static struct value letter_for(const char *name, uint64_t *seed)
{
	const char *letters = strcmp(name, "uplo") == 0	  ? "UL"
			      : strcmp(name, "side") == 0 ? "LR"
			      : strcmp(name, "diag") == 0 ? "NU"
							  : "NTC";
	return (struct value){VALUE_LETTER,
			      .integer = letters[random_below(seed, strlen(letters))]};
}

/* cuBLASLt's options are left at their first values; hipblaslt_tracing.c has the lines of the
 * rest. */
static void set_input(struct call_draft *draft, const struct field *field, const char *const *types,
		      uint64_t *seed)
{
	bool is_option = strcmp(draft->function->routine->family, "cublaslt") == 0;
	if (field->type == FIELD_LETTER)
		draft_set(draft, field, letter_for(field->name, seed));
	else if (field->type != FIELD_ENUM)
		draft_set(draft, field, integer_value(2 + (int64_t)random_below(seed, 500)));
	else if (strstr(field->name, "type") && strcmp(field->name, "itype") != 0)
		set_type(draft, field, types);
	else
		draft_set(
			draft, field,
			integer_value(
				field->enumeration
					->members[is_option ? 0
							    : random_below(seed, field->enumeration
											 ->count)]
					.value));
	if (strcmp(field->name, "amaxd") == 0)
		draft_set(draft, field, integer_value(0));
}

static bool print_translation(FILE *out, const struct catalog_function *function,
			      const char *const *types, uint64_t *seed)
{
	struct call_draft draft;
	struct translation call;
	draft_start(&draft, function);
	const struct routine *routine = draft.function->routine;
	if (!needs_translation(routine, BENCH_TARGET_ROCM))
		return false;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field))
			set_input(&draft, field, types, seed);
	if (!translate(routine, draft.inputs, 0, BENCH_TARGET_ROCM, &call))
		return false;
	struct bench_command command = {call.draft.function->routine, call.draft.inputs, NULL};
	struct memstream printed;
	uint64_t missing = 0;
	bool runs = print_native_command(memstream_open(&printed), &command, &missing);
	char *line = memstream_close(&printed);
	if (runs)
		fprintf(out, "%s  # %s\n", line, routine->name);
	free(line);
	return runs;
}

Test(translate_clients, amds_clients_take_every_translated_line)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *checker = popen(CHECKER, "we");
	cr_assert_not_null(checker);
	uint64_t seed = 4;
	unsigned functions = 0;
	for (uint32_t i = 0; i < catalog_function_count; i++) {
		bool has_line = false;
		for (size_t j = 0; j < COUNT(precisions); j++)
			has_line |= print_translation(checker, &catalog_functions[i], precisions[j],
						      &seed);
		functions += has_line;
	}
	cr_assert_eq(pclose(checker), 0);
	cr_assert_gt(functions, 1000);
}
