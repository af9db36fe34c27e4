#include "input/log/miopen/named.h"

#include "common/base/prefix.h"
#include "common/client/client_form.h"
#include "input/log/miopen/flags.h"
#include "input/log/parse/named_call.h"

#include <inttypes.h>
#include <stdlib.h>

/* MIOpen logs these with fp32 or fp after them, which its driver refuses. */
#define WORDS_WITH_NO_FLOAT_SUFFIX \
	"addlayernorm cat getitem groupnorm kthvalue layernorm prelu reduce reducecalculation " \
	"reduceextreme rope t5layernorm"

/* clang-format off */
#define VALUE(letter, name, field, fallback) {letter, MIOPEN_INTEGER, name, field, 0, fallback}
#define OTHER(letter, name, kind) {letter, kind, name, NULL, 0, 0}
#define LAYERS \
	VALUE('H', "hid_h", "hidden_size", 32), VALUE('l', "num_layer", "layers", 1), \
	VALUE('b', "bias", "bias", 0), {'m', MIOPEN_WORD, "mode", "mode", 0, 0}, \
	VALUE('p', "inputmode", "skip_input", 0), VALUE('r', "bidirection", "bidirectional", 0)
#define DIRECTION_AND_OPTIONS \
	OTHER(' ', NULL, MIOPEN_DIRECTION), OTHER('c', "fwdtype", MIOPEN_INTEGER), \
	{'F', MIOPEN_INTEGER, "forw", NULL, MIOPEN_LAST, 0}, OTHER('t', "time", MIOPEN_INTEGER), \
	OTHER('w', "wall", MIOPEN_INTEGER), OTHER('U', "use_dropout", MIOPEN_INTEGER), \
	OTHER('P', "dropout", MIOPEN_REAL), OTHER('L', "seed_low", MIOPEN_NAME), \
	OTHER('M', "seed_high", MIOPEN_NAME), OTHER('i', "iter", MIOPEN_INTEGER), \
	OTHER('V', "verify", MIOPEN_INTEGER), {0}
#define TYPES(word) (const struct miopen_type[]){ \
	{word, .datatype = "miopenFloat"}, {word "fp16", .datatype = "miopenHalf"}, \
	{word "bfp16", .datatype = "miopenBFloat16"}, {0}}

/* Here -n is the batch of each step. */
static const struct miopen_flag step_flags[] = {
	{'n', MIOPEN_LIST, "batchsize", "n", 0, 4},
	VALUE('W', "in_h", "input_size", 32),
	LAYERS,
	VALUE('q', "use_padding", "padded", 0),
	VALUE('k', "seq_len", "seq_len", 1),
	OTHER('a', "rnnalgo", MIOPEN_INTEGER),
	DIRECTION_AND_OPTIONS,
};

/* Here -K is the length of each sequence. */
static const struct miopen_flag sequence_flags[] = {
	VALUE('n', "batch_size", "n", 4),
	VALUE('W', "in_vec", "input_size", 32),
	LAYERS,
	VALUE('k', "seq_len", "seq_len", 10),
	OTHER('K', "seq_len_array", MIOPEN_LIST),
	VALUE('a', "rnnalgo", "algorithm", 0),
	VALUE('I', "io_layout", "io_layout", 1),
	DIRECTION_AND_OPTIONS,
};

static const struct miopen_operation by_steps = {TYPES("rnn"), step_flags, NULL, false};
static const struct miopen_operation by_sequences = {TYPES("rnn_seq"), sequence_flags, NULL, false};
/* clang-format on */

static const char *mode_of(struct miopen_flags *flags)
{
	const struct miopen_setting *mode = miopen_setting_of(flags, 'm');
	return mode ? mode->word : "tanh";
}

/* rnn_seq refuses a backward pass without the passes before it, although MIOpen logs it so. */
static int64_t passes_of(struct miopen_flags *flags)
{
	int64_t passes = miopen_integer_of(flags, 'F', 0);
	bool lacks_earlier = flags->operation == &by_sequences && (passes == 2 || passes == 4);
	return lacks_earlier ? 2 * passes - 1 : passes;
}

/* A command for several passes counts as its first, but for rnn_seq as its last. */
static const char *function_name(struct miopen_flags *flags)
{
	int64_t passes = passes_of(flags);
	if (flags->operation == &by_sequences)
		return passes & 4   ? "miopenRNNBackwardWeightsSeqTensor"
		       : passes & 2 ? "miopenRNNBackwardSeqData"
				    : "miopenRNNForward";
	if (passes == 0 || (passes & 1))
		return miopen_integer_of(flags, 'c', 0) ? "miopenRNNForwardInference"
							: "miopenRNNForwardTraining";
	return passes & 2 ? "miopenRNNBackwardData" : "miopenRNNBackwardWeights";
}

/* The drivers of ROCm 6.4 and 7.2 refuse the -t that MIOpen logs. All print times for -w. */
static void print_direction(FILE *out, struct miopen_flags *flags)
{
	int64_t passes = passes_of(flags);
	if (passes == 1 || miopen_integer_of(flags, 'c', 0))
		fprintf(out, " -c %" PRId64, miopen_integer_of(flags, 'c', 0));
	fprintf(out, " -F %" PRId64 " -w %" PRId64, passes, miopen_integer_of(flags, 'w', 1));
}

static void print_recurrent(FILE *out, struct miopen_flags *flags)
{
	fprintf(out, MIOPEN_DRIVER " %s", flags->type->word);
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++) {
		const struct miopen_setting *setting = miopen_setting_of(flags, flag->letter);
		if (flag->kind == MIOPEN_DIRECTION)
			print_direction(out, flags);
		else if (flag->kind == MIOPEN_WORD)
			fprintf(out, " -m %s", mode_of(flags));
		else if (setting && !strchr("cFtw", flag->letter))
			miopen_print_setting(out, setting);
		else if (flag->field)
			fprintf(out, " -%c %d", flag->letter, flag->fallback);
	}
	miopen_print_unknown_flags(out, flags);
}

/* A list gives its first number. */
static int64_t size_of(struct miopen_flags *flags, char letter)
{
	const struct miopen_setting *setting = miopen_setting_of(flags, letter);
	const struct miopen_flag *flag = flags->operation->flags;
	while (flag->letter != letter)
		flag++;
	return setting ? strtoll(setting->word, NULL, 10) : flag->fallback;
}

/* The steps of all the sequences. The driver repeats a list's last number as often as it needs. */
static int64_t count_steps(struct miopen_flags *flags)
{
	bool has_batches = flags->operation == &by_steps;
	const struct miopen_setting *list = miopen_setting_of(flags, has_batches ? 'n' : 'K');
	int64_t left = size_of(flags, has_batches ? 'k' : 'n');
	int64_t last = size_of(flags, has_batches ? 'n' : 'k');
	int64_t sum = 0;
	for (const char *next = list ? list->word : ""; *next && left > 0; left--) {
		char *end;
		last = strtoll(next, &end, 10);
		sum += last;
		next = end + (*end == ',');
	}
	return sum + left * last;
}

/* Counts the operations of the matrix products, which are the same for each pass. */
static double count_flops(struct miopen_flags *flags)
{
	const char *mode = mode_of(flags);
	double gates = strcmp(mode, "lstm") == 0 ? 4 : strcmp(mode, "gru") == 0 ? 3 : 1;
	double directions = size_of(flags, 'r') ? 2 : 1;
	double hidden = (double)size_of(flags, 'H');
	double layers = (double)size_of(flags, 'l');
	double inputs = size_of(flags, 'p') ? 0 : (double)size_of(flags, 'W');
	inputs += (layers - 1) * directions * hidden + layers * hidden;
	return 2 * gates * directions * hidden * inputs * (double)count_steps(flags);
}

static void describe_recurrent(struct named_call *call, struct miopen_flags *flags)
{
	named_call_add(call, span_of("datatype"), text_value(flags->type->datatype));
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++)
		if (flag->field)
			named_call_add(call, span_of(flag->field),
				       flag->kind == MIOPEN_WORD
					       ? text_value(mode_of(flags))
					       : integer_value(size_of(flags, flag->letter)));
	named_call_add(call, span_of("steps"), integer_value(count_steps(flags)));
	call->flops = count_flops(flags);
}

static struct span driver_word(const char *logged)
{
	const char *suffix = strstr(logged, "fp");
	struct span stem = {logged, suffix ? suffix - logged : 0};
	bool is_slip = suffix && list_has("fp fp32", span_of(suffix)) &&
		       list_has(WORDS_WITH_NO_FLOAT_SUFFIX, stem);
	return is_slip ? stem : span_of(logged);
}

/* The call is named by the first word, and its arguments by the flags. */
static bool read_unknown(struct log *log, const struct command_words *words, FILE *out,
			 struct named_call *call)
{
	const char *first = words->words[0];
	struct command_text text = {0};
	if (!isalpha((uint8_t)*first) || *after_name(first) || words->count < 2)
		return false;
	for (char *const *next = words->words + 1; *next;)
		if (!command_keep_flag(&text, &next))
			return false;
	if (!named_call_start(call, log, driver_word(first), "miopen"))
		return false;
	for (char *const *word = words->words + 1; word[0] && word[1]; word++)
		if (is_flag(word[0]) && !is_flag(word[1]))
			named_call_add_text(call, span_of(word[0] + strspn(word[0], "-")),
					    span_of(word[1]));
	fprintf(out, MIOPEN_DRIVER " %s %s", call->name, text.text);
	return true;
}

bool miopen_read_named(struct log *log, const struct command_words *words, bool is_logged,
		       FILE *out, struct call_draft *draft, bool *is_recurrent)
{
	const char *first = words->words[0];
	struct named_call call;
	struct miopen_flags flags = {.operation = has_prefix(first, "rnn_seq") ? &by_sequences
									       : &by_steps};
	flags.type = miopen_type_named(flags.operation, first);
	*is_recurrent = flags.type != NULL;
	if (*is_recurrent) {
		if (!miopen_read_flags(&flags, words->words + 1) ||
		    (is_logged && !miopen_has_flags(&flags, MIOPEN_LAST)) ||
		    !named_call_start(&call, log, span_of(function_name(&flags)), "miopen"))
			return false;
		describe_recurrent(&call, &flags);
		print_recurrent(out, &flags);
	} else if (!read_unknown(log, words, out, &call)) {
		return false;
	}
	*draft = *named_call_finish(&call);
	return true;
}
