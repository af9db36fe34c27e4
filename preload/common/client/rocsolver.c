/* rocsolver-bench. rocSOLVER logs a function's scalar arguments in the order of its prototype. */
#include "common/base/count.h"
#include "common/client/client_form.h"
#include "common/format/trace_encoding.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const char all_flags[] =
	"-m -n -k --nrhs --nb --nblocks --nv --nu --nc --k1 --k2 --batch_count "
	"--lda --ldb --ldc --ldt --ldu --ldv --ldw --ldx --ldy --ldz --inca --incb --incc --incx "
	"--strideA --strideB --strideC --strideD --strideE --strideF --strideP --strideQ --strideS "
	"--strideU --strideV --strideW --strideX --strideZ "
	"--uplo --trans --side --diag --direct --storev --itype --evect --erange --eorder --esort "
	"--svect --left_svect --right_svect --srange --fast_alg --pivot --norm_type "
	"--vl --vu --il --iu --abstol --max_sweeps --nnzA --nnzL --nnzM --nnzT --nnzU";

static const struct {
	const char *function;
	const char *flags;
} exceptions[] = {
	{"csrrf_analysis", "-n --nnzM --nnzT --nrhs --ldb"},
};

static bool add_flag_for(struct client_form *form, const char *argument)
{
	/* The Jacobi solvers log --strideW, which their client refuses. */
	if (names_agree(span_of(argument), span_of("strideW")) &&
	    strstr(form->function.text, "vj_")) {
		form->flags[form->count++] =
			(struct client_flag){span_of("--strideD"), argument, NULL};
		return true;
	}
	for (const char *flags = all_flags; *flags && form->count < MOST_CLIENT_FLAGS;) {
		struct span flag = next_word(&flags);
		if (names_agree(flag, span_of(argument))) {
			form->flags[form->count++] = (struct client_flag){flag, argument, NULL};
			return true;
		}
	}
	return false;
}

/* The _64 functions are logged under the plain name. The client lacks the interleaved ones. */
static bool describe(const struct catalog_function *function, struct client_form *form)
{
	static const char precisions[] = "s\0d\0c\0z";

	const char *name = catalog_text(function->name) + strlen("rocsolver_");
	const char *precision = memchr(precisions, *name, sizeof precisions);
	if (!precision || strstr(name, "_interleaved_"))
		return false;
	snprintf(form->function.text, sizeof form->function.text, "%s", name + 1);
	form->is_alias = strstr(catalog_text(function->symbol), "_64") != NULL;
	form->flags[form->count++] = (struct client_flag){span_of("-r"), NULL, precision};
	for (size_t i = 0; i < COUNT(exceptions); i++) {
		if (strcmp(exceptions[i].function, name + 1) == 0) {
			form_add_flags(form, function, exceptions[i].flags);
			return true;
		}
	}
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->passing == CATALOG_BY_VALUE && arg->type != CATALOG_POINTER &&
		    arg->type != CATALOG_HANDLE && !add_flag_for(form, catalog_text(arg->name)))
			return false;
	}
	return true;
}

/* The fewest digits that read back, with an exponent only below 1e-4 and from 1e16. */
static struct client_word real_word(double real, bool single_precision)
{
	struct client_word word;
	int decimals = 0;
	for (;; decimals++) {
		snprintf(word.text, sizeof word.text, "%.*e", decimals, real);
		double read = single_precision ? strtof(word.text, NULL) : strtod(word.text, NULL);
		if (read == real || decimals == DBL_DECIMAL_DIG - 1)
			break;
	}
	const char *mark = strchr(word.text, 'e');
	int exponent = mark ? (int)strtol(mark + 1, NULL, 10) : 0;
	if (mark && exponent >= -4 && exponent < 16)
		snprintf(word.text, sizeof word.text, "%.*f",
			 decimals > exponent ? decimals - exponent : 0, strtod(word.text, NULL));
	return word;
}

/* -1 if there is no such argument, or it is not known. */
static int64_t size_of(const struct bench_command *command, const char *name)
{
	struct value value = routine_input(command->routine, command->inputs, name);
	return value.kind == VALUE_SIGNED && value.integer <= INT32_MAX ? value.integer : -1;
}

static bool has_input(const struct bench_command *command, const char *name)
{
	const struct field *field = routine_field(command->routine, span_of(name));
	return field && field->role == FIELD_INPUT;
}

static int64_t product(int64_t a, int64_t b)
{
	return a < 0 || b < 0 || a > INT32_MAX ? -1 : a * b;
}

static int64_t default_stride(const struct bench_command *command, const char *name)
{
	int64_t n = size_of(command, "n");
	int64_t m = has_input(command, "m") ? size_of(command, "m") : n;
	if (strcmp(name, "stridep") == 0)
		return argument_named(command->routine->catalog, span_of("ipiv")) ? (m < n ? m : n)
										  : -1;
	if (!list_has("stridea strideb stridec", span_of(name)))
		return -1;
	int64_t ld = size_of(command, (char[]){'l', 'd', name[strlen("stride")], '\0'});
	if (has_input(command, "nblocks"))
		return product(product(ld, size_of(command, "nb")), size_of(command, "nblocks"));
	bool has_sides = strcmp(name, "strideb") == 0 && has_input(command, "nrhs");
	return product(ld, has_sides ? size_of(command, "nrhs") : n);
}

int64_t rocsolver_default(const struct routine *routine, const uint64_t *inputs, const char *name)
{
	const struct bench_command *command = &(struct bench_command){routine, inputs, NULL};
	if (strncmp(name, "stride", strlen("stride")) == 0)
		return default_stride(command, name);
	/* These have rules of their own. */
	if (has_input(command, "side") || has_input(command, "storev") ||
	    has_input(command, "nnzt"))
		return -1;
	bool has_rows = has_input(command, "m");
	if (list_has("m nrhs", span_of(name)) || (!has_rows && list_has("ldb ldz", span_of(name))))
		return size_of(command, "n");
	if (has_rows && list_has("n lda ldu", span_of(name)))
		return size_of(command, "m");
	return strcmp(name, "lda") == 0 && !has_input(command, "k2") ? size_of(command, "n") : -1;
}

/* Gives the input's bit, or 0 if there is no such input. */
static uint64_t bit_of(const struct routine *routine, const char *name)
{
	const struct field *field = routine_field(routine, span_of(name));
	return field && field->role == FIELD_INPUT ? (uint64_t)1 << field->word : 0;
}

bool print_rocsolver_command(FILE *out, const struct bench_command *command, uint64_t *missing)
{
	static const char *const assumed[] = {"stridea", "strideb", "stridep"};

	const struct routine *routine = command->routine;
	if (!routine->catalog || routine->input_words == 0)
		return false;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t *unknown = &inputs[routine->input_words - 1];
	memcpy(inputs, command->inputs, routine->input_words * sizeof *inputs);
	/* rocSOLVER's trace has no strides. The line spells out the packed ones that the client
	 * would take, so that it equals the library's own line for packed data. They still count as
	 * missing. */
	for (size_t i = 0; i < COUNT(assumed); i++) {
		uint64_t bit = bit_of(routine, assumed[i]) & *unknown;
		int64_t stride = bit ? default_stride(command, assumed[i]) : -1;
		if (stride < 0)
			continue;
		inputs[__builtin_ctzll(bit)] = word_from_signed(stride);
		*unknown &= ~bit;
		*missing |= bit;
	}
	/* The client has no flag for C's stride or the math mode. */
	uint64_t stride_c = bit_of(routine, "stridec");
	struct value stride = routine_input(routine, inputs, "stridec");
	bool is_packed = stride.kind != VALUE_UNKNOWN &&
			 stride.integer == default_stride(command, "stridec");
	*unknown |= stride_c;
	bool runs = print_client_form(out, &rocsolver_client,
				      &(struct bench_command){routine, inputs, command->library},
				      missing);
	*missing &= is_packed ? ~stride_c : ~0ULL;
	if (routine_input(routine, inputs, "math_mode").integer != 0)
		*missing |= bit_of(routine, "math_mode");
	return runs;
}

static const struct client_option options[] = {
	{"-i", "#"},	   {"--iters", "#"},	{"-v", "#"},
	{"--verify", "#"}, {"--perf", "#"},	{"--profile", "#"},
	{"--device", "#"}, {"--singular", "#"}, {"--profile_kernels", "#"},
	{NULL, NULL},
};

/* The flags of ROCm 4.2, where getrs has -m for the order and then -n for the right-hand sides. */
static const struct client_synonym synonyms[] = {
	{"--batch", "--batch_count", false},
	{"--bsa", "--strideA", false},
	{"--bsb", "--strideB", false},
	{"--bsp", "--strideP", false},
	{"--strideW", "--strideD", true},
	{"--ldb", "--ldu", false},
	{"--ldb:", "--ldb", true},
	{"-k", "--nrhs", false},
	{"--leftsv", "--left_svect", false},
	{"--rightsv", "--right_svect", false},
	{"--workmode", "--fast_alg", false},
	{"--transposeA", "--trans", false},
	{"-m", "-n", false},
	{"-n", "--nrhs", false},
	{NULL, NULL, false},
};

const struct bench_client rocsolver_client = {
	.family = "rocsolver",
	.program = "./rocsolver-bench",
	.describe = describe,
	.enumerator_word = roc_enumerator_word,
	.real_word = real_word,
	.print = print_rocsolver_command,
	.options = options,
	.synonyms = synonyms,
	.defaults = "-r s --batch_count 1 --inca 1 --incb 1 --incc 1 --incx 1 --nc 0 --nv 0 "
		    "--svect N --left_svect N --right_svect N --diag N --eorder E --erange A "
		    "--srange A --max_sweeps 100 --esort A --abstol 0 --direct F --evect N "
		    "--fast_alg O --itype 1 --trans N --uplo U --pivot V",
	.respells = true,
};
