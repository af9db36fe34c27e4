#include "input/log/amd/hipblaslt_profile.h"

#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/client/hipblaslt.h"
#include "input/log/amd/hipblaslt_options.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_NAMES "solution_Name solution_name kernel_name"
/* These are 0 unless the client itself made the call. A 0 is left off the command, which would
 * otherwise time nothing. */
#define RUN_LENGTHS "rotating cold_iters iters"

/* A row as the words of a command. */
struct row_words {
	struct command_words words;
	int64_t calls;
	size_t length;
	char text[sizeof((struct command_text){0}.text)];
};

static bool add_word(struct row_words *row, const char *dashes, struct span word)
{
	char *start = row->text + row->length;
	size_t size = strlen(dashes) + word.length + 1;
	if (row->words.count == MAX_COMMAND_WORDS || size > sizeof row->text - row->length)
		return false;
	*(char *)mempcpy(stpcpy(start, dashes), word.start, word.length) = '\0';
	row->length += size;
	row->words.words[row->words.count++] = start;
	row->words.words[row->words.count] = NULL;
	return true;
}

/* The client spells some values differently in a file than on its command line. */
static struct span command_line_value(struct span key, struct span value)
{
	static const char *const spellings[][3] = {
		{"compute_type", "c_f32_fast_bf16_r", "f32_bf16_r"},
		{"compute_type", "c_f32_fast_f16_r", "f32_f16_r"},
		{"algo_method", "0", "heuristic"},
		{"algo_method", "1", "all"},
		{"algo_method", "2", "index"},
	};

	for (size_t i = 0; i < COUNT(spellings); i++)
		if (span_is(key, spellings[i][0]) && span_is(value, spellings[i][1]))
			return span_of(spellings[i][2]);
	if (span_is(key, "compute_type") && value.length > 2 && memcmp(value.start, "c_", 2) == 0)
		return (struct span){value.start + 2, value.length - 2};
	return value;
}

static bool add_pair(struct row_words *row, struct span key, struct span value)
{
	bool is_switch = list_has("gradient use_e bias_vector scaleAlpha_vector", key);
	if (span_is(key, "call_count"))
		return span_to_integer(value, &row->calls);
	if (span_is(value, "false") || list_has(KERNEL_NAMES, key) ||
	    (span_is(value, "0") && (is_switch || list_has(RUN_LENGTHS, key))))
		return true;
	if (list_has("M N K m n k", key))
		return add_word(row, "-", (struct span){(char[]){(char)(*key.start | ' ')}, 1}) &&
		       add_word(row, "", value);
	return add_word(row, "--", key) && is_flag(row->words.words[row->words.count - 1]) &&
	       (is_switch || value.length == 0 || span_is(value, "true") ||
		add_word(row, "", command_line_value(key, value)));
}

/* Takes the parts of a row that are not YAML pairs. A grouped GEMM's sizes follow its key, with an
 * extra comma. ROCm 7.0 writes two switches, either of which may be empty, in place of a key and a
 * value. */
static bool take_switches(struct row_words *row, const char **at)
{
	for (;;) {
		*at += strspn(*at, " ,:");
		size_t length = strcspn(*at, " ,:}");
		if (!has_prefix(*at, "--") && !has_prefix(*at, "grouped_gemm:  m: "))
			return true;
		if (!add_word(row, **at == '-' ? "" : "--", (struct span){*at, length}) ||
		    !is_flag(row->words.words[row->words.count - 1]))
			return false;
		*at += length;
	}
}

static bool split_row(const char *pairs, struct row_words *row)
{
	struct pair_list list = {.next = pairs, .closing = '}'};
	row->words.count = row->length = 0;
	row->calls = 0;
	/* A profile has the call's real strides, so the client must not raise them. */
	add_word(row, "", span_of(hipblaslt_client.program));
	add_word(row, "--", span_of("any_stride"));
	while (!list.is_closed && take_switches(row, &list.next) && next_pair(&list))
		if (!add_pair(row, list.key, list.value))
			return false;
	/* A profile that names the kernel gives its index, which the client heeds only if told. */
	if (word_after(&row->words, "--solution_index") &&
	    !word_after(&row->words, "--algo_method") &&
	    !add_pair(row, span_of("algo_method"), span_of("index")))
		return false;
	return list.is_closed && row->calls > 0;
}

static void read_imaginary_part(struct call_draft *draft, const char *name, const char *text)
{
	struct value value = routine_input(draft->function->routine, draft->inputs, name);
	if (text && value.kind != VALUE_UNKNOWN && span_to_real(span_of(text), &value.imaginary) &&
	    value.imaginary != 0) {
		value.kind = VALUE_COMPLEX;
		draft_set(draft, draft_field(draft, name), value);
	}
}

/* A type that we do not know stays unknown, and its word goes on the line. */
static bool read_inputs(const struct command_words *words, struct client_line *row)
{
	for (unsigned i = 0; i < row->known->form.count; i++) {
		struct span name = row->known->form.flags[i].name;
		struct client_word flag;
		snprintf(flag.text, sizeof flag.text, "%.*s", (int)name.length, name.start);
		const char *word = word_after(words, flag.text);
		const struct field *field = row->known->fields[i];
		if (word &&
		    !read_client_value(&hipblaslt_client, &row->draft, field, span_of(word)) &&
		    field->type != FIELD_ENUM)
			return false;
	}
	read_imaginary_part(&row->draft, "alpha", word_after(words, "--alphai"));
	read_imaginary_part(&row->draft, "beta", word_after(words, "--betai"));
	read_hipblaslt_options(&row->draft, words);
	return true;
}

static enum hipblaslt_release release_of(const struct command_words *words)
{
	const char *scale = word_after(words, "--scaleA");
	if (scale && list_has("s v", span_of(scale)))
		return HIPBLASLT_ROCM_6_3;
	return word_after(words, "--bias_stride") ? HIPBLASLT_NEWEST : HIPBLASLT_ROCM_7_2;
}

/* Says whether the command printed from the draft already expresses the flag. It includes
 * --bias_type only if the epilogue is known. */
static bool is_described(const struct call_draft *draft, const char *flag)
{
	const struct field *field = hipblaslt_field_of(draft, flag);
	const struct routine *routine = draft->function->routine;
	return field && field_value(routine, field, draft->inputs).kind != VALUE_UNKNOWN &&
	       (strcmp(flag, "--bias_type") != 0 || is_described(draft, "--bias_vector"));
}

static bool write_group(const struct command_words *words, struct client_line *row)
{
	row->length = 0;
	bool fits = command_add(&row->text, words->words[0]);
	for (char *const *next = words->words + 1; fits && *next;)
		fits = command_keep_flag(&row->text, &next);
	return fits;
}

static bool write_command(const struct command_words *words, struct client_line *row)
{
	if (word_after(words, "--grouped_gemm"))
		return write_group(words, row);
	const struct bench_command command = {row->draft.function->routine, row->draft.inputs,
					      NULL};
	struct memstream printed;
	uint64_t missing = 0;
	bool runs = print_hipblaslt_for(memstream_open(&printed), &command, release_of(words),
					&missing);
	char *own = memstream_close(&printed);
	row->length = (size_t)snprintf(row->command, sizeof row->command, "%s", own);
	free(own);
	for (char *const *next = words->words + 1; runs && *next;) {
		if (!is_flag(*next) || is_described(&row->draft, *next))
			next++;
		else if (!command_keep_flag(&row->text, &next))
			return false;
	}
	return runs;
}

bool read_hipblaslt_profile(const char *pairs, struct client_line *row)
{
	struct row_words split;
	draft_start_named(&row->draft, span_of("hipblasLtMatmul"));
	row->known = known_form_of(&hipblaslt_client, row->draft.function->routine->catalog);
	if (!split_row(pairs, &split) || !read_inputs(&split.words, row) ||
	    !write_command(&split.words, row))
		return false;
	row->record = (struct log_record){.draft = &row->draft,
					  .totals = {.calls = (uint64_t)split.calls, .level = 1},
					  .form = LOG_PROFILE_FORM,
					  .vendor_command = row->command};
	return true;
}
