#include "input/log/amd/hipblaslt_options.h"

#include "common/base/count.h"
#include "common/client/hipblaslt.h"

#include <stdio.h>
#include <string.h>

#define SETTINGS \
	"-f --function -r --precision --api_method --algo_method --solution_index " \
	"--requested_solution --splitk --wgm --workspace --initialization --rotating --flush " \
	"-i --iters -j --cold_iters --device --use_gpu_timer --print_kernel_info -v --verify " \
	"--log_function_name --skip_slow_solution_ratio --c_equal_d --activation_arg1 " \
	"--activation_arg2"

static const struct {
	const char *flags;
	const char *input;
} inputs[] = {
	{"--gradient --use_e --bias_vector --bias_source --activation_type", "epilogue"},
	{"--scaleA", "scalea"},
	{"--scaleB", "scaleb"},
	{"--scaleC", "scalec"},
	{"--scaleD", "scaled"},
	{"--swizzleA", "ordera"},
	{"--swizzleB", "orderb"},
	{"--scaleAlpha_vector", "pointer_mode"},
	{"--amaxD", "amaxd"},
	{"--batch_mode", "batchmode"},
	{"--bias_stride", "biasstride"},
	{"--aux_type", "auxtype"},
	{"--lde --stride_e", "lde"},
	{"--any_stride", "batchcount"},
	{"--alphai", "alpha"},
	{"--betai", "beta"},
	{"--sizem", "m"},
	{"--sizen", "n"},
	{"--sizek", "k"},
};

const struct field *hipblaslt_field_of(const struct call_draft *draft, const char *flag)
{
	const struct known_form *known =
		known_form_of(&hipblaslt_client, draft->function->routine->catalog);
	for (unsigned i = 0; i < known->form.count; i++)
		if (span_is(known->form.flags[i].name, flag))
			return known->fields[i];
	for (size_t i = 0; i < COUNT(inputs); i++)
		if (list_has(inputs[i].flags, span_of(flag)))
			return draft_field(draft, inputs[i].input);
	return NULL;
}

bool is_hipblaslt_setting(const char *flag)
{
	return list_has(SETTINGS, span_of(flag));
}

static struct value input_of(const struct call_draft *draft, const char *name)
{
	return routine_input(draft->function->routine, draft->inputs, name);
}

static void set(struct call_draft *draft, const char *name, struct value value)
{
	draft_set(draft, draft_field(draft, name), value);
}

static bool input_has(const struct call_draft *draft, const char *name, const char *part)
{
	const char *text = input_of(draft, name).text;
	return text && strstr(text, part);
}

void set_default_bias_type(struct call_draft *draft)
{
	bool needs_range = input_has(draft, "dtype", "_32F") || input_has(draft, "dtype", "_16BF");
	if (input_has(draft, "computetype", "_32I"))
		set(draft, "biastype", text_value("HIP_R_32I"));
	else if (input_has(draft, "atype", "_8F_") && input_has(draft, "btype", "_8F_"))
		set(draft, "biastype", text_value(needs_range ? "HIP_R_16BF" : "HIP_R_16F"));
	else
		set(draft, "biastype", input_of(draft, "dtype"));
}

static const char *word_or(const struct command_words *words, const char *flag,
			   const char *otherwise)
{
	const char *word = word_after(words, flag);
	return word ? word : otherwise;
}

static void read_epilogue(struct call_draft *draft, const struct command_words *words)
{
	const char *epilogue = epilogue_with(&(struct epilogue_parts){
		word_after(words, "--gradient"),
		word_after(words, "--use_e"),
		word_after(words, "--bias_vector") ? word_or(words, "--bias_source", "d") : "",
		word_or(words, "--activation_type", "none"),
	});
	if (epilogue)
		set(draft, "epilogue", text_value(epilogue));
	if (strcmp(word_or(words, "--bias_type", "default"), "default") == 0)
		set_default_bias_type(draft);
	const char *auxiliary = word_or(words, "--aux_type", "default");
	if (strcmp(auxiliary, "default") == 0 || !word_after(words, "--use_e"))
		set(draft, "auxtype", input_of(draft, "dtype"));
	else
		read_client_value(&hipblaslt_client, draft, draft_field(draft, "auxtype"),
				  span_of(auxiliary));
}

/* The flag takes no value up to ROCm 6.2, s or v in 6.3, and a number since. */
static void read_scale(struct call_draft *draft, const struct command_words *words,
		       const char *flag)
{
	const char *word = word_or(words, flag, "0");
	int64_t option = -1;
	if (!*word || is_flag(word) || strcmp(word, "s") == 0)
		word = "1";
	if (span_to_integer(span_of(strcmp(word, "v") == 0 ? "2" : word), &option))
		draft_set(draft, hipblaslt_field_of(draft, flag), scale_of_option(option));
}

/* The client chooses the tile by the size of an element. */
static void read_order(struct call_draft *draft, const struct command_words *words,
		       const char *flag, const char *type)
{
	const char *order = !word_after(words, flag)	     ? "HIPBLASLT_ORDER_COL"
			    : input_has(draft, type, "_4F_") ? "HIPBLASLT_ORDER_COL16_4R32"
			    : input_has(draft, type, "_8F_") ? "HIPBLASLT_ORDER_COL16_4R16"
							     : "HIPBLASLT_ORDER_COL16_4R8";
	draft_set(draft, hipblaslt_field_of(draft, flag), text_value(order));
}

static void raise_to(struct call_draft *draft, const char *prefix, char matrix, int64_t least)
{
	char name[sizeof "stridea"];
	snprintf(name, sizeof name, "%s%c", prefix, matrix);
	if (input_of(draft, name).integer < least)
		set(draft, name, integer_value(least));
}

/* The client raises leading dimensions and strides that are too small, unless it is given
 * --any_stride. ROCm 6 omits that flag when it logs a batch that shares an operand, so the logged
 * strides must be kept. Such a line is recognised by a large enough stride for D, which a person
 * who leaves the strides to the client would not give. */
static void read_layouts(struct call_draft *draft, const struct command_words *words)
{
	const struct bench_command command = {draft->function->routine, draft->inputs, NULL};
	for (const char *matrix = "abcd"; *matrix; matrix++)
		raise_to(draft, "ld", *matrix, least_leading_dimension(&command, *matrix));
	bool keeps_strides = word_after(words, "--any_stride") ||
			     input_of(draft, "batchcount").integer <= 1 ||
			     input_of(draft, "batchmode").integer ||
			     input_of(draft, "strided").integer >= least_stride(&command, 'd');
	for (const char *matrix = "abcd"; *matrix; matrix++) {
		char name[] = "stride_";
		name[strlen("stride")] = *matrix;
		if (input_of(draft, name).kind == VALUE_UNKNOWN || !keeps_strides)
			raise_to(draft, "stride", *matrix, least_stride(&command, *matrix));
	}
	read_order(draft, words, "--swizzleA", "atype");
	read_order(draft, words, "--swizzleB", "btype");
	set(draft, "orderc", text_value("HIPBLASLT_ORDER_COL"));
	set(draft, "orderd", text_value("HIPBLASLT_ORDER_COL"));
}

static void read_number(struct call_draft *draft, const struct command_words *words,
			const char *flag)
{
	draft_parse(draft, hipblaslt_field_of(draft, flag), span_of(word_or(words, flag, "0")));
}

static bool has_other_flag(const struct call_draft *draft, const struct command_words *words)
{
	for (size_t i = 1; i < words->count; i++)
		if (is_flag(words->words[i]) && !hipblaslt_field_of(draft, words->words[i]) &&
		    !is_hipblaslt_setting(words->words[i]))
			return true;
	return false;
}

void read_hipblaslt_options(struct call_draft *draft, const struct command_words *words)
{
	read_number(draft, words, "--batch_mode");
	read_number(draft, words, "--bias_stride");
	read_number(draft, words, "--lde");
	read_layouts(draft, words);
	read_epilogue(draft, words);
	read_scale(draft, words, "--scaleA");
	read_scale(draft, words, "--scaleB");
	read_scale(draft, words, "--scaleC");
	read_scale(draft, words, "--scaleD");
	set(draft, "amaxd", integer_value(word_after(words, "--amaxD") != NULL));
	set(draft, "pointer_mode",
	    text_value(word_after(words, "--scaleAlpha_vector")
			       ? "HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST"
			       : "HIPBLASLT_POINTER_MODE_HOST"));
	if (!word_after(words, "--scale_type"))
		set(draft, "scaletype",
		    input_has(draft, "dtype", "HIP_C_")	      ? input_of(draft, "dtype")
		    : input_has(draft, "computetype", "_64F") ? text_value("HIP_R_64F")
		    : input_has(draft, "computetype", "_32I") ? text_value("HIP_R_32I")
							      : text_value("HIP_R_32F"));
	set(draft, "otherattribute",
	    integer_value(has_other_flag(draft, words) ? HIPBLASLT_OTHER_FLAG : 0));
	/* A grouped GEMM repeats the size flags for each product. The sizes are unknown, rather
	 * than those of the last product. */
	const char *sizes = word_after(words, "--grouped_gemm") ? "m n k" : "";
	while (*sizes)
		draft_set(draft, routine_field(draft->function->routine, next_word(&sizes)),
			  (struct value){.kind = VALUE_UNKNOWN});
}
