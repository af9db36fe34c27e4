#include "input/log/amd/rocblas_options.h"

#include "common/base/count.h"
#include "input/log/amd/rocblas_trace.h"

#include <string.h>

static void raise_to(struct call_draft *draft, const char *name, const char *size)
{
	const struct routine *routine = draft->function->routine;
	struct value value = routine_input(routine, draft->inputs, name);
	struct value least = routine_input(routine, draft->inputs, size);
	if (value.kind != VALUE_UNKNOWN && value.integer < least.integer)
		draft_set(draft, draft_field(draft, name), least);
}

static bool is_transposed(const struct command_words *words, const char *flag)
{
	const char *operation = word_after(words, flag);
	return operation && strcmp(operation, "N") != 0;
}

/* For a product, the client raises each leading dimension and the result's stride to fit. */
static void fit_defaults(struct call_draft *draft, const struct command_words *words)
{
	const char *const sizes[][2] = {
		{"--lda", is_transposed(words, "--transposeA") ? "k" : "m"},
		{"--ldb", is_transposed(words, "--transposeB") ? "n" : "k"},
		{"--ldc", "m"},
		{"--ldd", word_after(words, "--outofplace") ? "m" : "ldc"},
	};
	for (size_t i = 0; i < COUNT(sizes); i++)
		if (!word_after(words, sizes[i][0]))
			raise_to(draft, sizes[i][0] + strlen("--"), sizes[i][1]);
	const struct routine *routine = draft->function->routine;
	int64_t packed;
	if (__builtin_mul_overflow(routine_input(routine, draft->inputs, "ldc").integer,
				   routine_input(routine, draft->inputs, "n").integer, &packed))
		return;
	if (!word_after(words, "--stride_c") &&
	    routine_input(routine, draft->inputs, "stride_c").integer < packed)
		draft_set(draft, draft_field(draft, "stride_c"), integer_value(packed));
	/* In place, D is C. */
	if (!word_after(words, "--outofplace") && !word_after(words, "--ldd"))
		draft_set(draft, draft_field(draft, "ldd"),
			  routine_input(routine, draft->inputs, "ldc"));
	if (!word_after(words, "--stride_d"))
		draft_set(draft, draft_field(draft, "stride_d"),
			  routine_input(routine, draft->inputs, "stride_c"));
}

void read_rocblas_options(struct call_draft *draft, const struct command_words *words)
{
	const char *name = draft->function->routine->name;
	if (strstr(name, "gemm") && !strstr(name, "gemmt"))
		fit_defaults(draft, words);
	if (word_after(words, "--atomics_allowed"))
		set_atomics(draft, ATOMICS_ALLOWED);
	else if (word_after(words, "--atomics_not_allowed"))
		set_atomics(draft, ATOMICS_NOT_ALLOWED);
	const char *math_mode = word_after(words, "--math_mode");
	if (math_mode)
		draft_parse(draft, draft_field(draft, "math_mode"), span_of(math_mode));
}
