#include "input/log/miopen/command.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "input/log/miopen/flags.h"
#include "input/log/miopen/named.h"
#include "input/log/parse/parse_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define POWER_ACTIVATION 6

static bool find_operation(struct miopen_flags *flags, const char *word)
{
	for (const struct miopen_function *each = miopen_functions; each->name && !flags->type;
	     each++) {
		flags->operation = each->operation;
		flags->type = miopen_type_named(each->operation, word);
	}
	return flags->type != NULL;
}

static bool holds(struct span text, const char *part)
{
	return memmem(text.start, text.length, part, strlen(part)) != NULL;
}

/* Before -F existed, only the logging function's name showed the direction. A command for several
 * directions counts as the first of them. */
static enum miopen_direction direction_of(struct miopen_flags *flags, struct span tag)
{
	if (!miopen_setting_of(flags, 'F') && !miopen_integer_of(flags, 'b', 0))
		return holds(tag, "BackwardWeights") ? MIOPEN_BACKWARD_WEIGHTS
		       : holds(tag, "Backward")	     ? MIOPEN_BACKWARD
		       : holds(tag, "Inference")     ? MIOPEN_INFERENCE
						     : MIOPEN_FORWARD;
	int64_t choice = miopen_integer_of(flags, 'F', 0);
	if (flags->operation == &miopen_batch_norm)
		return choice == 2				     ? MIOPEN_INFERENCE
		       : !choice && miopen_integer_of(flags, 'b', 0) ? MIOPEN_BACKWARD
								     : MIOPEN_FORWARD;
	if (choice == 0)
		return flags->operation == &miopen_pooling ? MIOPEN_BACKWARD : MIOPEN_FORWARD;
	return choice & 1 ? MIOPEN_FORWARD : choice & 2 ? MIOPEN_BACKWARD : MIOPEN_BACKWARD_WEIGHTS;
}

static const struct miopen_function *function_of(struct miopen_flags *flags, struct span tag,
						 bool may_search)
{
	const struct miopen_setting *solution =
		flags->operation == &miopen_convolution ? miopen_setting_of(flags, 'S') : NULL;
	enum miopen_direction direction = direction_of(flags, tag);
	enum miopen_form form = may_search && holds(tag, "Find")     ? MIOPEN_SEARCH
				: solution && *solution->word != '-' ? MIOPEN_IMMEDIATE
								     : MIOPEN_PLAIN;
	for (const struct miopen_function *function = miopen_functions; function->name; function++)
		if (function->operation == flags->operation && function->direction == direction &&
		    function->form == form)
			return function;
	return NULL;
}

/* For a transposed convolution MIOpen logs the output channels of one group, and the driver wants
 * them all. Before ROCm 6.0 it logged the input channels instead, which cannot be put right. */
static void count_all_groups(struct miopen_flags *flags)
{
	const struct miopen_setting *mode = miopen_setting_of(flags, 'm');
	struct miopen_setting *channels = miopen_setting_of(flags, 'k');
	int64_t groups = miopen_integer_of(flags, 'g', 1);
	if (mode && channels && strcmp(mode->word, "trans") == 0 && groups > 1 &&
	    channels->integer != miopen_integer_of(flags, 'c', 0))
		channels->integer *= groups;
}

/* Works out from a batch norm's command whether its release swaps -s and -r. A backward pass has
 * only saved statistics, which settles it. Otherwise the flags date the release: --layout was added
 * before the swap was fixed, and -f and -I after. The letter of an inference shows nothing, since
 * ROCm 6.4 logs -r and 7.2 logs -s. */
static enum miopen_letters letters_shown(struct miopen_flags *flags,
					 enum miopen_direction direction, bool is_logged)
{
	bool has_s = miopen_setting_of(flags, 's');
	bool has_r = miopen_setting_of(flags, 'r');
	if (direction == MIOPEN_BACKWARD && has_s != has_r)
		return has_s ? MIOPEN_LETTERS_RIGHT : MIOPEN_LETTERS_SWAPPED;
	if (flags->has_slip || (is_logged && !miopen_setting_of(flags, 'L')))
		return MIOPEN_LETTERS_SWAPPED;
	return !is_logged || miopen_setting_of(flags, 'I') || miopen_setting_of(flags, 'f')
		       ? MIOPEN_LETTERS_RIGHT
		       : MIOPEN_LETTERS_UNKNOWN;
}

/* Swaps -s and -r back if need be. That matters only if the command has just one of them. */
static void correct_letters(struct miopen_flags *flags, const struct miopen_command_line *line,
			    struct miopen_command *command)
{
	enum miopen_direction direction = command->function->direction;
	struct miopen_setting *s = miopen_setting_of(flags, 's');
	struct miopen_setting *r = miopen_setting_of(flags, 'r');
	command->shows_letters = letters_shown(flags, direction, line->tag.length > 0);
	enum miopen_letters letters =
		command->shows_letters ? command->shows_letters : line->letters;
	if (!s == !r)
		return;
	command->needs_letters = direction == MIOPEN_FORWARD && !letters;
	if (direction == MIOPEN_INFERENCE ? !s : letters != MIOPEN_LETTERS_SWAPPED)
		return;
	const struct miopen_flag *other = flags->operation->flags;
	while (other->letter != (s ? 'r' : 's'))
		other++;
	(s ? s : r)->flag = other;
}

static bool is_3d(struct miopen_flags *flags)
{
	if (flags->operation == &miopen_batch_norm)
		return miopen_integer_of(flags, 'D', 0) > 0;
	return flags->tensor.lengths.count == MIOPEN_AXES ||
	       miopen_integer_of(flags, '_', 2) == 3 || miopen_integer_of(flags, 'd', 2) == 3;
}

static void set_field(struct miopen_flags *flags, const struct miopen_flag *flag, bool deep,
		      struct call_draft *draft)
{
	const struct miopen_setting *setting = miopen_setting_of(flags, flag->letter);
	const struct field *field = draft_field(draft, flag->field);
	struct value real = {VALUE_REAL, true, .real = flag->fallback};
	if ((flag->use & MIOPEN_DEEP) && !deep) {
		miopen_set(draft, flag->field, flag->fallback > 0);
	} else if (flag->kind == MIOPEN_LAYOUT) {
		miopen_set_layout(draft, flag->field,
				  setting ? setting->word : miopen_plain_layout(4 + deep));
	} else if (flag->kind == MIOPEN_WORD && setting) {
		const char *mode = miopen_mode_enumerator(flags->operation, setting->word);
		if (mode)
			draft_set(draft, field, text_value(mode));
	} else if (flag->kind == MIOPEN_REAL || flag->kind == MIOPEN_FIXED) {
		if (setting)
			span_to_real(span_of(setting->word), &real.real);
		draft_set(draft, field, real);
	} else {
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
static void set_output_lengths(struct miopen_flags *flags, struct call_draft *draft)
{
	const struct miopen_setting *padding = miopen_setting_of(flags, 'z');
	if (miopen_is_transposed(draft) || (padding && strcmp(padding->word, "default") != 0))
		return;
	for (size_t i = 0; i < COUNT(miopen_spatial_axes); i++) {
		const struct miopen_axis *axis = &miopen_spatial_axes[i];
		int64_t length = miopen_get(draft, axis->input);
		int64_t filter = miopen_get(draft, axis->filter);
		int64_t stride = miopen_get(draft, axis->stride);
		int64_t travel = length + 2 * miopen_get(draft, axis->pad) -
				 (filter - 1) * miopen_get(draft, axis->dilation) - 1;
		if (length > 0 && filter > 0 && stride > 0 && travel >= 0)
			miopen_set(draft, axis->output, travel / stride + 1);
	}
}

static void fill_draft(struct miopen_flags *flags, enum miopen_direction direction,
		       struct call_draft *draft)
{
	bool deep = is_3d(flags);
	miopen_set(draft, "in_d", 1);
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++)
		if (flag->field && flag->kind != MIOPEN_TENSOR)
			set_field(flags, flag, deep, draft);
	miopen_set(draft, "spatial_dim", 2 + deep);
	draft_set(draft, draft_field(draft, "datatype"), text_value(flags->type->datatype));

	if (flags->operation == &miopen_convolution) {
		set_output_lengths(flags, draft);
	} else if (flags->operation == &miopen_pooling) {
		set_pooling_input(&flags->tensor, deep, draft);
	} else if (flags->operation == &miopen_batch_norm) {
		draft_set(draft, draft_field(draft, "param_datatype"), text_value("miopenFloat"));
		if (direction != MIOPEN_FORWARD)
			miopen_set(draft,
				   direction == MIOPEN_BACKWARD ? "running_stats" : "saved_stats",
				   0);
	}
}

/* Says whether to keep the command as it was written. Our own spelling might lose a value, or not
 * suit the release that logged it. */
static bool keeps_its_spelling(struct miopen_flags *flags, const struct call_draft *draft,
			       bool is_typed)
{
	for (size_t i = 0; i < flags->count; i++) {
		const struct miopen_setting *setting = &flags->settings[i];
		const struct miopen_flag *flag = setting->flag;
		bool is_unread =
			flag->field && flag->kind != MIOPEN_TENSOR &&
			routine_input(draft->function->routine, draft->inputs, flag->field).kind ==
				VALUE_UNKNOWN;
		/* The driver gives a pooling's output the layout of its input only if the layout is
		 * given by name, not by strides. */
		bool names_layout = flag->kind == MIOPEN_TENSOR && strstr(setting->word, "WC");
		if ((flag->use & MIOPEN_NOT_PRINTED) || is_unread || names_layout)
			return true;
	}
	return !is_typed && flags->operation == &miopen_convolution &&
	       !miopen_setting_of(flags, 'F');
}

/* A typed command may run several directions, as it does by default, or choose a solution. */
static char *direction_flags(struct miopen_flags *flags, struct span tag, const char **letters)
{
	const struct miopen_function *function = function_of(flags, tag, false);
	const struct miopen_setting *solution = miopen_setting_of(flags, 'S');
	const char *own = function->flags;
	*letters = "Fb";
	if (flags->operation == &miopen_batch_norm)
		return format_text("%s", own);
	struct memstream text;
	int length = (int)strcspn(own, " ");
	int64_t direction = tag.length > 0 ? strtol(own + length, NULL, 10) : 0;
	fprintf(memstream_open(&text), "%.*s %" PRId64, length, own,
		miopen_integer_of(flags, 'F', direction));
	*letters = strstr(own, "-t") ? "FtS" : "F";
	if (strstr(own, "-t"))
		fprintf(text.stream, " -t %" PRId64, miopen_integer_of(flags, 't', 1));
	if (function->form == MIOPEN_IMMEDIATE)
		fprintf(text.stream, " -S %s", solution->word);
	return memstream_close(&text);
}

/* MIOpen logs a fused activation's gamma as -z, which its driver refuses. */
static bool is_gamma(const struct miopen_flags *flags, const struct miopen_flag *flag)
{
	return flags->operation == &miopen_batch_norm && flag->letter == 'z';
}

static bool has_default(const struct miopen_setting *setting)
{
	const struct miopen_flag *flag = setting->flag;
	if (flag->kind == MIOPEN_NAME)
		return strcmp(setting->word, "default") == 0;
	return (flag->use & MIOPEN_UNLESS_DEFAULT) && setting->integer == flag->fallback;
}

static void print_options(FILE *out, struct miopen_flags *flags, const char *printed_letters)
{
	for (const struct miopen_flag *flag = flags->operation->flags; flag->letter; flag++) {
		const struct miopen_setting *setting = miopen_setting_of(flags, flag->letter);
		if (setting && setting->flag == flag && !flag->field && !is_gamma(flags, flag) &&
		    !strchr(printed_letters, flag->letter) && !has_default(setting))
			miopen_print_setting(out, setting);
	}
}

/* Prints the command as for a traced call, followed by the flags that set no value of the call. */
static bool print_our_spelling(FILE *out, struct miopen_flags *flags, struct span tag,
			       const struct call_draft *draft)
{
	struct memstream text;
	uint64_t missing = 0;
	const char *letters;
	char *direction = direction_flags(flags, tag, &letters);
	bool printed =
		print_miopen_command_as(memstream_open(&text),
					&(struct bench_command){.routine = draft->function->routine,
								.inputs = draft->inputs},
					flags->type->word, direction, &missing);
	print_options(text.stream, flags, letters);
	char *command = memstream_close(&text);
	if (printed)
		fputs(command, out);
	free(command);
	free(direction);
	return printed;
}

/* If the command is one of ours, the values that its comment lists as unknown stay unknown,
 * although the driver has defaults for them. A flag that the command has anyway is still
 * printed. */
static void forget_and_print(FILE *out, struct miopen_flags *flags, struct span tag,
			     const char *comment, struct call_draft *draft)
{
	bool keeps = keeps_its_spelling(flags, draft, tag.length == 0 && !comment);
	forget_unknown(draft, comment);
	struct call_draft printed = *draft;
	for (size_t i = 0; comment && i < flags->count; i++) {
		const struct miopen_flag *flag = flags->settings[i].flag;
		if (flag->field && flag->kind == MIOPEN_INTEGER &&
		    (flag->use & MIOPEN_UNLESS_DEFAULT))
			set_field(flags, flag, is_3d(flags), &printed);
	}
	if (keeps || !print_our_spelling(out, flags, tag, &printed)) {
		fprintf(out, MIOPEN_DRIVER " %s", flags->type->word);
		for (size_t i = 0; i < flags->count; i++)
			miopen_print_setting(out, &flags->settings[i]);
	}
	miopen_print_unknown_flags(out, flags);
}

/* A logged command must have the flags that MIOpen writes last. A line that was cut before it was
 * pasted ends in a newline, so `may_be_cut` misses it. */
static bool is_whole_record(struct miopen_flags *flags, struct span tag)
{
	return miopen_has_flags(flags, MIOPEN_LAST) &&
	       (!holds(tag, "LogCmdBNorm") || miopen_setting_of(flags, 'b'));
}

static bool read_catalogued(struct miopen_flags *flags, const struct miopen_command_line *line,
			    const char *comment, FILE *out, struct miopen_command *command)
{
	bool is_logged = line->tag.length > 0;
	command->function = function_of(flags, line->tag, true);
	if ((is_logged && !is_whole_record(flags, line->tag)) || !command->function ||
	    !draft_start_named(&command->draft, span_of(command->function->name)))
		return false;
	if (is_logged)
		count_all_groups(flags);
	if (flags->operation == &miopen_batch_norm) {
		correct_letters(flags, line, command);
		command->scale_datatype = flags->type->scale_datatype;
		if (miopen_integer_of(flags, 'f', 0) == POWER_ACTIVATION)
			command->totals.left_out = "activ_gamma";
	}
	fill_draft(flags, command->function->direction, &command->draft);
	forget_and_print(out, flags, line->tag, comment, &command->draft);
	if (command->needs_letters)
		forget_unknown(&command->draft, "unknown=running_stats,saved_stats");
	command->shape_key = miopen_shape_key(command->function, &command->draft);
	return true;
}

/* MIOpen does not quote what it logs, and some operations have lists such as {8,2,1}. */
static bool split_record(char *text, struct command_words *split)
{
	char *position;
	*split = (struct command_words){0};
	for (char *word = strtok_r(text, " ", &position); word;
	     word = strtok_r(NULL, " ", &position)) {
		if (split->count == MAX_COMMAND_WORDS)
			return false;
		split->words[split->count++] = word;
	}
	return true;
}

static bool read_words(struct log *log, const struct miopen_command_line *line, char *words,
		       FILE *out, struct miopen_command *command)
{
	struct command_words split;
	struct miopen_flags flags = {0};
	bool is_logged = line->tag.length > 0;
	bool has_lists = is_logged && strchr(words, '{');
	if (!(has_lists ? split_record(words, &split) : split_client_command(words, &split)) ||
	    split.count == 0)
		return false;
	const char *comment = !is_logged && split.comment && strstr(split.comment, "calls=")
				      ? split.comment
				      : NULL;
	*command = (struct miopen_command){.totals = parse_bench_comment(comment)};
	command->totals.may_be_cut |= line->may_be_cut && !split.comment;
	if (split.count == 1 && !comment)
		return false;
	bool understood = find_operation(&flags, split.words[0])
				  ? miopen_read_flags(&flags, split.words + 1) &&
					    read_catalogued(&flags, line, comment, out, command)
				  : miopen_read_named(log, &split, is_logged, out, &command->draft,
						      &command->is_recurrent);
	if (understood && comment)
		command->totals.left_out =
			left_out_by_comment(command->draft.function->routine, comment);
	command->word = understood ? intern_text(split.words[0]) : NULL;
	return understood;
}

static bool read_cached(struct log *log, const struct miopen_command_line *line,
			struct miopen_command *command)
{
	static struct hash_table caches[MIOPEN_LETTERS_RIGHT + 1];

	struct hash_table *cache = &caches[line->letters];
	struct span whole = span_of(line->tag.length > 0 ? line->tag.start : line->words);
	if (!line->may_be_cut && parse_cache_find(cache, whole, command, sizeof *command))
		return true;
	struct memstream printed;
	char *copy = checked(strdup(line->words));
	bool understood = read_words(log, line, copy, memstream_open(&printed), command);
	char *text = memstream_close(&printed);
	command->text = understood ? intern_text(text) : NULL;
	free(text);
	free(copy);
	if (understood && !line->may_be_cut)
		parse_cache_add(cache, whole, command, sizeof *command);
	return understood;
}

bool miopen_read_command(struct log *log, const struct miopen_command_line *line,
			 struct miopen_command *command)
{
	if (!read_cached(log, line, command))
		return false;
	command->totals = repeated_totals(command->totals, line->repeats);
	return true;
}
