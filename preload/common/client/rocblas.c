/* rocblas-bench, with each function's flags in the order that rocBLAS logs them. */
#include "common/base/count.h"
#include "common/client/client_form.h"

#include <inttypes.h>
#include <string.h>

#define ATOMICS_NOT_ALLOWED 0
#define DEFAULT_MATH 0

/* What the letters before a function's stem say. */
static const struct precision {
	const char *letters;
	const char *element;
	const char *real;   /* or the type of the arithmetic */
	const char *second; /* of scal's alpha, rot's sine or gemv's result */
	bool is_mixed;
} precisions[] = {
	{"", NULL, NULL, NULL, false},
	{"s", "f32_r", "f32_r", "f32_r", false},
	{"d", "f64_r", "f64_r", "f64_r", false},
	{"c", "f32_c", "f32_r", "f32_c", false},
	{"z", "f64_c", "f64_r", "f64_c", false},
	{"h", "f16_r", "f16_r", "f16_r", false},
	{"bf", "bf16_r", "bf16_r", "bf16_r", false},
	{"cs", "f32_c", "f32_r", "f32_r", false},
	{"zd", "f64_c", "f64_r", "f64_r", false},
	{"sc", "f32_c", "f32_r", "f32_r", false},
	{"dz", "f64_c", "f64_r", "f64_r", false},
	{"is", "f32_r", NULL, NULL, false},
	{"id", "f64_r", NULL, NULL, false},
	{"ic", "f32_c", NULL, NULL, false},
	{"iz", "f64_c", NULL, NULL, false},
	{"hsh", "f16_r", "f32_r", "f16_r", true},
	{"hss", "f16_r", "f32_r", "f32_r", true},
	{"tst", "bf16_r", "f32_r", "bf16_r", true},
	{"tss", "bf16_r", "f32_r", "f32_r", true},
};

/* How the precision is given, before the other flags. */
enum typing {
	BY_PRECISION,
	AS_SCAL,
	AS_ROT,
	AS_ROTG,
	BY_ARGUMENTS,
	BY_JOINED_ARGUMENTS
};

#define TRANSA "--transposeA=transa|trans "
#define TRANSB "--transposeB=transb "
#define A "--lda --stride_a "
#define B "--ldb --stride_b "
#define C "--ldc --stride_c "
#define D "--ldd --stride_d "
#define X "--incx --stride_x "
#define Y "--incy --stride_y "
#define BATCH "--batch_count "
#define TYPED_OPERANDS \
	TRANSA TRANSB "-m -n -k --alpha --a_type " A "--b_type " B "--beta --c_type " C \
		      "--d_type " D BATCH
#define SOLUTION "--algo --solution_index --flags"
#define TRIANGULAR_PRODUCT "--side --uplo " TRANSA "--diag -m -n --alpha " A B C BATCH

/* A row lists the flags for some stems. A function gets each flag whose argument it has. */
static const struct row {
	const char *stems;
	const char *flags;
	enum typing typing;
} rows[] = {
	{"asum nrm2 amax amin copy dot dotu dotc rotm", "-n " X Y BATCH, BY_PRECISION},
	{"axpy", "-n --alpha " X Y "--batch=batch_count", BY_PRECISION},
	{"swap", "-n --incx --incy --stride_x --stride_y " BATCH, BY_PRECISION},
	{"scal", "-n --alpha " X BATCH, AS_SCAL},
	{"rot", "-n " X Y BATCH, AS_ROT},
	{"rotg", "--stride_a --stride_b --stride_c --stride_d=stride_s " BATCH, AS_ROTG},
	{"rotmg",
	 BATCH "--stride_a=stride_d1 --stride_b=stride_d2 --stride_c=stride_param "
	       "--stride_x=stride_x1 --stride_y=stride_y1",
	 BY_PRECISION},

	/* The client of 6.0 takes the order of these from -m, and later ones from -n. */
	{"trmv tbmv tpmv trsv", "--uplo " TRANSA "--diag -m=n -n -k " A X BATCH, BY_PRECISION},
	{"gemv gbmv symv hemv sbmv hbmv spmv hpmv tbsv tpsv",
	 "--uplo " TRANSA "--diag -m -n -k --kl --ku --alpha " A X "--beta " Y BATCH, BY_PRECISION},
	{"ger geru gerc syr her her2 spr hpr hpr2", "--uplo -m -n --alpha " X Y A BATCH,
	 BY_PRECISION},
	{"syr2 spr2",
	 "--uplo -n --alpha --lda --incx --incy --stride_x --stride_y --stride_a " BATCH,
	 BY_PRECISION},

	{"gemm gemmt symm hemm syrk herk syr2k her2k syrkx herkx",
	 "--side --uplo " TRANSA TRANSB "-m -n -k --alpha " A B "--beta " C BATCH, BY_PRECISION},
	{"trmm trsm trtri", TRIANGULAR_PRODUCT, BY_PRECISION},
	{"geam", TRANSA TRANSB "-m -n --alpha " A "--beta " B C BATCH, BY_PRECISION},
	{"dgmm", "--side -m -n " A X C BATCH, BY_PRECISION},

	{"axpy_ex",
	 "-n --alpha --a_type=alpha_type --b_type=x_type " X "--c_type=y_type " Y BATCH
	 "--compute_type=execution_type",
	 BY_ARGUMENTS},
	{"dot_ex dotc_ex",
	 "-n --a_type=x_type " X "--b_type=y_type " Y BATCH
	 "--c_type=result_type --compute_type=execution_type",
	 BY_ARGUMENTS},
	{"rot_ex",
	 "--a_type=x_type --b_type=y_type --c_type=cs_type --compute_type=execution_type -n " X Y
		 BATCH,
	 BY_ARGUMENTS},
	{"nrm2_ex",
	 "-n " X BATCH "--a_type=x_type --b_type=result_type --compute_type=execution_type",
	 BY_JOINED_ARGUMENTS},
	{"scal_ex",
	 "-n --alpha " X BATCH "--a_type=alpha_type --b_type=x_type --compute_type=execution_type",
	 BY_JOINED_ARGUMENTS},
	{"gemm_ex", TYPED_OPERANDS "--compute_type " SOLUTION, BY_ARGUMENTS},
	{"gemm_ex3", TYPED_OPERANDS "--composite_compute_type=compute_type " SOLUTION,
	 BY_ARGUMENTS},
	{"geam_ex", TYPED_OPERANDS "--compute_type --geam_ex_op", BY_ARGUMENTS},
	{"syrk_ex herk_ex",
	 "--uplo " TRANSA "-n -k --alpha --a_type " A "--beta --c_type " C
	 "--compute_type=execution_type",
	 BY_ARGUMENTS},
	{"trsm_ex", "-r=compute_type " TRIANGULAR_PRODUCT, BY_ARGUMENTS},
};

/* The parts of a name such as rocblas_gemm_strided_batched_ex. */
struct name {
	const struct precision *precision;
	struct span stem;
	struct span batching;
	const char *extension;
};

static const struct row *row_of(const char *text, struct name *name)
{
	size_t length = strcspn(text, "_");
	const char *extension = strstr(text + length, "_ex");
	name->extension = extension ? extension : "";
	name->batching = span_of(text + length);
	name->batching.length -= strlen(name->extension);
	if (name->batching.length > 0 && !list_has("_batched _strided_batched", name->batching))
		return NULL;
	for (size_t i = 0; i < COUNT(precisions); i++) {
		size_t letters = strlen(precisions[i].letters);
		if ((letters == 0) != (extension != NULL) ||
		    strncmp(text, precisions[i].letters, letters) != 0)
			continue;
		name->precision = &precisions[i];
		name->stem = (struct span){text + letters, length - letters};
		struct client_word key;
		snprintf(key.text, sizeof key.text, "%.*s%s", (int)name->stem.length,
			 name->stem.start, name->extension);
		for (size_t j = 0; j < COUNT(rows); j++)
			if (list_has(rows[j].stems, span_of(key.text)))
				return &rows[j];
	}
	return NULL;
}

static void add_type(struct client_form *form, const char *flag, const char *type)
{
	form->flags[form->count++] = (struct client_flag){span_of(flag), NULL, type};
}

static void add_types(struct client_form *form, enum typing typing,
		      const struct precision *precision)
{
	if (typing == BY_ARGUMENTS || typing == BY_JOINED_ARGUMENTS)
		return;
	add_type(form, typing == BY_PRECISION && !precision->is_mixed ? "-r" : "--a_type",
		 precision->element);
	if (typing != BY_PRECISION)
		add_type(form, "--b_type", typing == AS_SCAL ? precision->second : precision->real);
	if (typing == AS_ROT || precision->is_mixed)
		add_type(form, "--c_type", precision->second);
	if (precision->is_mixed)
		add_type(form, "--compute_type", precision->real);
	/* rocBLAS logs these with no -r. The client then takes f32_r for the other types, and fails
	 * because they disagree. */
	const char *others = typing == AS_SCAL ? precision->second : precision->real;
	if (typing != BY_PRECISION && strcmp(others, "f32_r") != 0)
		form->other_types = others;
}

static bool describe(const struct catalog_function *function, struct client_form *form)
{
	struct name name;
	const struct row *row = row_of(catalog_text(function->name) + strlen("rocblas_"), &name);
	if (!row)
		return false;
	/* rocBLAS logs trsm_ex as trsm. It also logs dotc as dot, which is a different call, so
	 * that keeps its own name. */
	form->is_alias = span_is(name.stem, "trsm") && *name.extension;
	if (span_is(name.stem, "dotu"))
		name.stem = span_of("dot");
	snprintf(form->function.text, sizeof form->function.text, "%s%.*s%.*s%s",
		 *name.precision->letters == 'i' ? "i" : "", (int)name.stem.length, name.stem.start,
		 (int)name.batching.length, name.batching.start,
		 form->is_alias ? "" : name.extension);
	form->is_wide = strstr(catalog_text(function->symbol), "_64") != NULL;
	form->joins_types = row->typing == BY_JOINED_ARGUMENTS;
	add_types(form, row->typing, name.precision);
	form_add_flags(form, function, row->flags);
	return true;
}

static struct client_word real_word(double real, bool single_precision)
{
	(void)single_precision;
	struct client_word word;
	snprintf(word.text, sizeof word.text, "%g", real);
	return word;
}

static struct value input_of(const struct bench_command *command, const char *name)
{
	return routine_input(command->routine, command->inputs, name);
}

static bool differ(const struct bench_command *command, const char *first, const char *second)
{
	struct value a = input_of(command, first);
	struct value b = input_of(command, second);
	return a.kind != VALUE_UNKNOWN && b.kind != VALUE_UNKNOWN && a.integer != b.integer;
}

/* Unless told, the client writes the result over an operand, with that one's leading dimension. */
static bool is_out_of_place(const struct bench_command *command)
{
	const char *name = command->routine->name;
	if (strstr(name, "trmm"))
		return differ(command, "ldb", "ldc") || differ(command, "stride_b", "stride_c");
	return strstr(name, "gemm") &&
	       (differ(command, "ldc", "ldd") || differ(command, "stride_c", "stride_d"));
}

bool print_rocblas_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	if (!print_client_form(out, &rocblas_client, command, missing))
		return false;
	if (is_out_of_place(command))
		fputs(" --outofplace", out);
	/* The clients of ROCm 6 allow atomics unless told, and those of ROCm 7 forbid them. */
	struct value atomics = input_of(command, "atomics_mode");
	if (atomics.kind != VALUE_UNKNOWN)
		fputs(atomics.integer == ATOMICS_NOT_ALLOWED ? " --atomics_not_allowed"
							     : " --atomics_allowed",
		      out);
	struct value math = input_of(command, "math_mode");
	if (math.kind != VALUE_UNKNOWN && math.integer != DEFAULT_MATH)
		fprintf(out, " --math_mode %" PRId64, math.integer);
	return true;
}

static const struct client_option options[] = {
	{"--atomics_allowed", NULL},
	{"--atomics_not_allowed", NULL},
	{"--any_stride", NULL},
	{"--outofplace", NULL},
	{"--workspace", "#"},
	{"--math_mode", "#"},
	{"--device", "#"},
	{"-i", "#"},
	{"--iters", "#"},
	{"-j", "#"},
	{"--cold_iters", "#"},
	{"-v", "#"},
	{"--verify", "#"},
	{"--initialization", "rand_int trig_float hpl"},
	{NULL, NULL},
};

static const struct client_synonym synonyms[] = {
	{"--batch", "--batch_count", false},
	{"--batch_count", "--batch", false},
	{"--sizem", "-m", false},
	{"--sizen", "-n", false},
	{"--sizek", "-k", false},
	{"--bsa", "--stride_a", false},
	{"--bsb", "--stride_b", false},
	{"--bsc", "--stride_c", false},
	{"batch_count", "--batch_count", true},
	{"stride_x", "--stride_x", true},
	{NULL, NULL, false},
};

const struct bench_client rocblas_client = {
	.family = "rocblas",
	.program = "./rocblas-bench",
	.describe = describe,
	.enumerator_word = roc_enumerator_word,
	.real_word = real_word,
	.print = print_rocblas_command,
	.options = options,
	.synonyms = synonyms,
	.defaults = "-r f32_r -m 128 -n 128 -k 128 --kl 32 --ku 32 --lda 128 --ldb 128 --ldc 128 "
		    "--ldd 128 --stride_a 16384 --stride_b 16384 --stride_c 16384 --stride_d 16384 "
		    "--stride_x 16384 --stride_y 16384 --incx 1 --incy 1 --alpha 1 --beta 0 "
		    "--transposeA N --transposeB N --side L --uplo U --diag N --batch_count 1 "
		    "--batch 1 --algo 0 --solution_index 0 --flags 0 --geam_ex_op 0 --math_mode 0",
	.respells = true,
};
