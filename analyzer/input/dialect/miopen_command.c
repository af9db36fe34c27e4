#include "input/dialect/miopen_command.h"

#include "common/allocate.h"
#include "common/bench_parse.h"
#include "common/capture.h"
#include "common/intern.h"
#include "input/dialect/memo.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_VALUE 200

struct setting {
	const struct miopen_flag *flag;
	bool by_name;
	const char *word;
	int64_t integer;
};

struct reading {
	const struct miopen_operation *operation;
	const struct miopen_type *type;
	struct setting settings[MAX_COMMAND_WORDS / 2];
	size_t count;
	struct miopen_tensor tensor; /* a pooling's --input */
};

static bool find_operation(struct reading *reading, const char *word)
{
	for (const struct miopen_function *function = miopen_functions; function->name;
	     function++) {
		reading->operation = function->operation;
		for (reading->type = reading->operation->types; reading->type->word;
		     reading->type++)
			if (strcmp(reading->type->word, word) == 0)
				return true;
	}
	return false;
}

static bool consists_of(const char *word, const char *characters)
{
	return *word && !word[strspn(word, characters)];
}

static const char *mode_enumerator(const struct miopen_mode *mode, const char *word)
{
	while (mode->word && strcmp(mode->word, word) != 0)
		mode++;
	return mode->enumerator;
}

/* The lengths may be followed by strides or by a layout. */
static bool read_tensor(const char *word, struct miopen_tensor *tensor)
{
	const char *rest = miopen_read_numbers(word, "x", &tensor->lengths);
	size_t rank = tensor->lengths.count;
	if (rank < 4 || rank > MIOPEN_AXES)
		return false;
	if (*rest != ',')
		return !*rest && miopen_pack(tensor, miopen_plain_layout(rank));
	return miopen_pack(tensor, rest + 1) ||
	       (!*miopen_read_numbers(rest + 1, "x", &tensor->strides) &&
		tensor->strides.count == rank);
}

/* Nothing that passes means anything to a shell. */
static bool check_value(struct reading *reading, struct setting *setting)
{
	const char *word = setting->word;
	double real;
	bool is_integer = span_to_integer(span_of(word), &setting->integer) &&
			  setting->integer == (int32_t)setting->integer;
	switch (setting->flag->kind) {
	case MIOPEN_INTEGER:
		return is_integer && (setting->integer >= 0 || !setting->flag->field);
	case MIOPEN_REAL:
	case MIOPEN_FIXED:
		return consists_of(word, "0123456789+-.eEinfa") &&
		       span_to_real(span_of(word), &real);
	case MIOPEN_WORD:
		return mode_enumerator(reading->operation->modes, word) != NULL;
	case MIOPEN_LAYOUT:
		return consists_of(word, "NCDHWc") && strspn("NCHW", word) == 4;
	case MIOPEN_TENSOR:
		return read_tensor(word, &reading->tensor);
	case MIOPEN_NAME:
		return is_integer || (*word && !*after_name(word));
	default:
		return false;
	}
}

static bool read_setting(struct reading *reading, const char *spelling, const char *word)
{
	if (spelling[0] != '-' || !spelling[1] || !word || strlen(word) > LONGEST_VALUE)
		return false;
	bool by_name = spelling[1] == '-';
	struct setting *setting = &reading->settings[reading->count++];
	for (const struct miopen_flag *flag = reading->operation->flags; flag->letter; flag++) {
		if (by_name ? !flag->name || strcmp(flag->name, spelling + 2) != 0
			    : flag->letter != spelling[1] || spelling[2])
			continue;
		*setting = (struct setting){flag, by_name || !isalpha(flag->letter), word, 0};
		if (check_value(reading, setting))
			return true;
	}
	return false;
}

/* The last of several counts, as in the driver. */
static struct setting *setting_of(struct reading *reading, char letter)
{
	for (size_t i = reading->count; i-- > 0;)
		if (reading->settings[i].flag->letter == letter)
			return &reading->settings[i];
	return NULL;
}

static int64_t integer_of(struct reading *reading, char letter, int64_t fallback)
{
	const struct setting *setting = setting_of(reading, letter);
	return setting ? setting->integer : fallback;
}

/* A line may have been cut before it was pasted, and then has a newline after all. */
static bool has_flags(struct reading *reading, unsigned use)
{
	for (const struct miopen_flag *flag = reading->operation->flags; flag->letter; flag++) {
		bool is_replaced =
			(flag->use & MIOPEN_NOT_PRINTED) && reading->tensor.lengths.count;
		if ((flag->use & use) && !is_replaced && !setting_of(reading, flag->letter))
			return false;
	}
	return true;
}

static bool holds(struct span text, const char *part)
{
	return memmem(text.start, text.length, part, strlen(part)) != NULL;
}

/* Before there was -F, only the tag told. A command for several directions counts as its first. */
static enum miopen_direction direction_of(struct reading *reading, struct span tag)
{
	if (!setting_of(reading, 'F') && !integer_of(reading, 'b', 0))
		return holds(tag, "BackwardWeights") ? MIOPEN_BACKWARD_WEIGHTS
		       : holds(tag, "Backward")	     ? MIOPEN_BACKWARD
		       : holds(tag, "Inference")     ? MIOPEN_INFERENCE
						     : MIOPEN_FORWARD;
	int64_t choice = integer_of(reading, 'F', 0);
	if (reading->operation == &miopen_batch_norm)
		return choice == 2				? MIOPEN_INFERENCE
		       : !choice && integer_of(reading, 'b', 0) ? MIOPEN_BACKWARD
								: MIOPEN_FORWARD;
	if (choice == 0)
		return reading->operation == &miopen_pooling ? MIOPEN_BACKWARD : MIOPEN_FORWARD;
	return choice & 1 ? MIOPEN_FORWARD : choice & 2 ? MIOPEN_BACKWARD : MIOPEN_BACKWARD_WEIGHTS;
}

static const struct miopen_function *function_of(struct reading *reading, struct span tag)
{
	enum miopen_direction direction = direction_of(reading, tag);
	enum miopen_form form = holds(tag, "Find")		    ? MIOPEN_SEARCH
				: integer_of(reading, 'S', -1) >= 0 ? MIOPEN_IMMEDIATE
								    : MIOPEN_PLAIN;
	for (const struct miopen_function *function = miopen_functions; function->name; function++)
		if (function->operation == reading->operation && function->direction == direction &&
		    function->form == form)
			return function;
	return NULL;
}

/* For a transposed convolution MIOpen logs the output channels of one group, and the driver wants
 * them all. Before ROCm 6.0 it logged the input channels instead, which cannot be put right. */
static void count_all_groups(struct reading *reading)
{
	const struct setting *mode = setting_of(reading, 'm');
	struct setting *channels = setting_of(reading, 'k');
	int64_t groups = integer_of(reading, 'g', 1);
	if (mode && channels && strcmp(mode->word, "trans") == 0 && groups > 1 &&
	    channels->integer != integer_of(reading, 'c', 0))
		channels->integer *= groups;
}

static bool is_3d(struct reading *reading)
{
	if (reading->operation == &miopen_batch_norm)
		return integer_of(reading, 'D', 0) > 0;
	return reading->tensor.lengths.count == MIOPEN_AXES || integer_of(reading, '_', 2) == 3 ||
	       integer_of(reading, 'd', 2) == 3;
}

static void set_field(struct reading *reading, const struct miopen_flag *flag, bool deep,
		      struct call_draft *draft)
{
	const struct setting *setting = setting_of(reading, flag->letter);
	const struct field *field = draft_field(draft, flag->field);
	struct value real = {VALUE_REAL, true, .real = flag->fallback};
	if ((flag->use & MIOPEN_DEEP) && !deep) {
		miopen_set(draft, flag->field, flag->fallback > 0);
	} else if (flag->kind == MIOPEN_LAYOUT) {
		miopen_set_layout(draft, flag->field,
				  setting ? setting->word : miopen_plain_layout(4 + deep));
	} else if (flag->kind == MIOPEN_WORD && setting) {
		draft_set(draft, field,
			  text_value(mode_enumerator(reading->operation->modes, setting->word)));
	} else if (flag->kind == MIOPEN_REAL || flag->kind == MIOPEN_FIXED) {
		if (setting)
			span_to_real(span_of(setting->word), &real.real);
		draft_set(draft, field, real);
	} else if (setting || !(flag->use & MIOPEN_SIZE)) {
		miopen_set(draft, flag->field, setting ? setting->integer : flag->fallback);
	}
}

static void set_pooling_input(struct miopen_tensor *tensor, bool deep, struct call_draft *draft)
{
	if (tensor->lengths.count == 0) {
		for (size_t axis = 0; axis < MIOPEN_AXES; axis++)
			if (deep || axis != MIOPEN_DEPTH_AXIS)
				tensor->lengths.items[tensor->lengths.count++] =
					miopen_get(draft, miopen_length_fields[axis]);
		miopen_pack(tensor, miopen_plain_layout(tensor->lengths.count));
	}
	char layout[MIOPEN_AXES + 1];
	miopen_set_input(draft, tensor);
	if (miopen_layout_of(tensor, layout))
		miopen_set_layout(draft, "in_layout", layout);
}

/* MIOpen does not log a transposed convolution's output padding, so its output is not known. */
static void set_output_lengths(struct reading *reading, struct call_draft *draft)
{
	static const char *const fields[][6] = {
		{"out_d", "in_d", "pad_d", "fil_d", "dilation_d", "stride_d"},
		{"out_h", "in_h", "pad_h", "fil_h", "dilation_h", "stride_h"},
		{"out_w", "in_w", "pad_w", "fil_w", "dilation_w", "stride_w"},
	};

	const struct setting *padding = setting_of(reading, 'z');
	if (miopen_is_transposed(draft) || (padding && strcmp(padding->word, "default") != 0))
		return;
	for (size_t axis = 0; axis < 3; axis++) {
		const char *const *name = fields[axis];
		int64_t length = miopen_get(draft, name[1]);
		int64_t filter = miopen_get(draft, name[3]);
		int64_t stride = miopen_get(draft, name[5]);
		int64_t travel = length + 2 * miopen_get(draft, name[2]) -
				 (filter - 1) * miopen_get(draft, name[4]) - 1;
		if (length > 0 && filter > 0 && stride > 0 && travel >= 0)
			miopen_set(draft, name[0], travel / stride + 1);
	}
}

static void fill_draft(struct reading *reading, struct call_draft *draft)
{
	bool deep = is_3d(reading);
	miopen_set(draft, "in_d", 1);
	for (const struct miopen_flag *flag = reading->operation->flags; flag->letter; flag++)
		if (flag->field && flag->kind != MIOPEN_TENSOR)
			set_field(reading, flag, deep, draft);
	miopen_set(draft, "spatial_dim", 2 + deep);
	draft_set(draft, draft_field(draft, "datatype"), text_value(reading->type->datatype));

	if (reading->operation == &miopen_convolution) {
		set_output_lengths(reading, draft);
	} else if (reading->operation == &miopen_pooling) {
		set_pooling_input(&reading->tensor, deep, draft);
	} else if (reading->operation == &miopen_batch_norm) {
		bool is_recent = setting_of(reading, 'I') != NULL;
		draft_set(draft, draft_field(draft, "param_datatype"),
			  text_value(is_recent ? "miopenFloat" : reading->type->param_datatype));
		if (is_recent) {
			miopen_set(draft, "running_stats", integer_of(reading, 'r', 0));
			miopen_set(draft, "saved_stats", integer_of(reading, 's', 0));
		}
	}
}

static const char *rebuild(const struct reading *reading)
{
	struct capture text;
	fprintf(capture_start(&text), MIOPEN_DRIVER " %s", reading->type->word);
	for (size_t i = 0; i < reading->count; i++) {
		const struct setting *setting = &reading->settings[i];
		if (setting->by_name)
			fprintf(text.stream, " --%s ", setting->flag->name);
		else
			fprintf(text.stream, " -%c ", setting->flag->letter);
		if (setting->flag->kind == MIOPEN_INTEGER)
			fprintf(text.stream, "%" PRId64, setting->integer);
		else
			fputs(setting->word, text.stream);
	}
	char *command = capture_finish(&text);
	const char *interned = intern_text(command);
	free(command);
	return interned;
}

static bool read_words(char *words, struct span tag, bool may_be_cut,
		       struct miopen_command *command)
{
	struct command_words split;
	struct reading reading = {0};
	if (!split_command(words, &split) || !is_whole_command(&split, may_be_cut) ||
	    split.count == 0 || !find_operation(&reading, split.words[0]))
		return false;
	for (size_t i = 1; i < split.count; i += 2)
		if (!read_setting(&reading, split.words[i], split.words[i + 1]))
			return false;

	bool is_logged = tag.length > 0;
	bool is_ours = !is_logged && split.comment && strstr(split.comment, "calls=");
	if (!is_ours && !has_flags(&reading, MIOPEN_SIZE | (is_logged ? MIOPEN_LAST : 0)))
		return false;
	command->function = function_of(&reading, tag);
	if (!command->function ||
	    !draft_start_named(&command->draft, span_of(command->function->name)))
		return false;
	if (is_logged)
		count_all_groups(&reading);
	fill_draft(&reading, &command->draft);
	/* What our own line says was unknown stays so, although the driver has a default for it. */
	forget_unknown(&command->draft, is_ours ? split.comment : NULL);
	command->totals = parse_bench_comment(is_ours ? split.comment : NULL);
	command->shape_key = miopen_shape_key(command->function, &command->draft);
	command->text = rebuild(&reading);
	return true;
}

bool miopen_read_command(const char *words, struct span tag, bool may_be_cut,
			 struct miopen_command *command)
{
	static struct hash_table memo;

	struct span whole = span_of(tag.length > 0 ? tag.start : words);
	if (!may_be_cut && memo_recall(&memo, whole, command, sizeof *command))
		return true;
	char *copy = checked(strdup(words));
	bool understood = read_words(copy, tag, may_be_cut, command);
	free(copy);
	if (understood && !may_be_cut)
		memo_keep(&memo, whole, command, sizeof *command);
	return understood;
}
