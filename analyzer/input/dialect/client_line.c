#include "input/dialect/client_line.h"

#include "common/allocate.h"
#include "common/capture.h"
#include "common/hash_table.h"
#include "common/prefix.h"
#include "input/dialect/memo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PRECISIONS "h s d c z f16_r f32_r f64_r f32_c f64_c bf16_r i8_r i32_r"

/* The functions that one -f may stand for. */
struct candidates {
	const struct bench_client *client;
	struct client_word name;
	const struct catalog_function **functions;
	size_t count;
};

struct reading {
	const struct bench_client *client;
	struct client_line *line;
	char *const *next;
	uint64_t seen; /* a bit for each of the form's flags */
	const char *precision;
};

static bool has_name(const void *item, const void *key)
{
	const struct candidates *a = item;
	const struct candidates *b = key;
	return a->client == b->client && strcmp(a->name.text, b->name.text) == 0;
}

static uint64_t hash_of(const struct candidates *key)
{
	return hash_bytes((uintptr_t)key->client, key->name.text, strlen(key->name.text));
}

static void add_candidate(struct hash_table *index, const struct candidates *key,
			  const struct catalog_function *function)
{
	struct candidates *list = hash_table_find(index, hash_of(key), has_name, key);
	if (!list) {
		list = memcpy(allocate(sizeof *key), key, sizeof *key);
		hash_table_add(index, hash_of(key), list);
	}
	APPEND(list->functions, list->count, function);
}

static const struct candidates *candidates_for(const struct bench_client *client, const char *name)
{
	static struct hash_table index;

	/* No function has this name, so its entry says that the client's are all there. */
	struct candidates key = {.client = client, .name = {" "}};
	if (!hash_table_find(&index, hash_of(&key), has_name, &key)) {
		add_candidate(&index, &key, NULL);
		for (uint32_t i = 0; i < catalog_function_count; i++) {
			struct client_form form;
			if (!describe_form(client, &catalog_functions[i], &form) || form.is_alias)
				continue;
			key.name = form.function;
			add_candidate(&index, &key, &catalog_functions[i]);
		}
	}
	if (strlen(name) >= sizeof key.name.text || strchr(name, ' '))
		return NULL;
	memcpy(key.name.text, name, strlen(name) + 1);
	return hash_table_find(&index, hash_of(&key), has_name, &key);
}

const char *word_after(const struct command_words *words, const char *flag)
{
	for (size_t i = 1; i < words->count; i++)
		if (strcmp(words->words[i], flag) == 0)
			return i + 1 < words->count ? words->words[i + 1] : "";
	return NULL;
}

static bool append(struct client_line *line, const char *word)
{
	size_t room = sizeof line->command - line->length;
	size_t length = (size_t)snprintf(line->command + line->length, room, "%s%s",
					 line->length ? " " : "", word);
	line->length += length < room ? length : 0;
	return length < room;
}

/* Early releases wrote a letter. */
static const char *spelled_out(const char *precision)
{
	static const char letters[] = "hsdcz";
	static const char *const types[] = {"f16_r", "f32_r", "f64_r", "f32_c", "f64_c"};

	const char *letter = strlen(precision) == 1 ? strchr(letters, *precision) : NULL;
	return letter ? types[letter - letters] : precision;
}

static int unseen_flag(const struct reading *reading, const char *name)
{
	const struct client_form *form = &reading->line->known->form;
	for (unsigned i = 0; i < form->count; i++)
		if (!(reading->seen >> i & 1) && span_is(form->flags[i].name, name))
			return (int)i;
	return -1;
}

static bool give_value(struct reading *reading, int index, const char *text,
		       struct client_word *word)
{
	struct client_line *line = reading->line;
	const char *fixed = line->known->form.flags[index].fixed;
	const struct field *field = line->known->fields[index];
	reading->seen |= (uint64_t)1 << index;
	if (fixed) {
		snprintf(word->text, sizeof word->text, "%s", fixed);
		return strcmp(spelled_out(text), spelled_out(fixed)) == 0;
	}
	return !strchr(text, ',') &&
	       read_client_value(reading->client, &line->draft, field, span_of(text)) &&
	       value_word(reading->client, field,
			  field_value(line->draft.function->routine, field, line->draft.inputs),
			  word);
}

static bool read_flag(struct reading *reading, int index, const char *spelling)
{
	struct client_word word;
	return *reading->next && give_value(reading, index, *reading->next++, &word) &&
	       append(reading->line, spelling) && append(reading->line, word.text);
}

static bool read_imaginary_part(struct reading *reading, const char *flag)
{
	struct call_draft *draft = &reading->line->draft;
	const char *name = strcmp(flag, "--alphai") == 0 ? "alpha" : "beta";
	struct value value = routine_input(draft->function->routine, draft->inputs, name);
	if (value.kind == VALUE_UNKNOWN || !*reading->next ||
	    !span_to_real(span_of(*reading->next++), &value.imaginary))
		return false;
	value.kind = VALUE_COMPLEX;
	return draft_set(draft, draft_field(draft, name), value) && append(reading->line, flag) &&
	       append(reading->line,
		      reading->client->real_word(value.imaginary, value.single_precision).text);
}

static bool is_plain_number(const char *word)
{
	double number;
	return word[strspn(word, "0123456789+-.e")] == '\0' && span_to_real(span_of(word), &number);
}

static bool read_option(struct reading *reading, const struct client_option *option)
{
	if (!append(reading->line, option->name))
		return false;
	const char *value = *reading->next;
	if (!option->values)
		return true;
	if (value && *value &&
	    (is_plain_number(value) ? list_has(option->values, span_of("#"))
				    : *value != '#' && list_has(option->values, span_of(value))))
		return append(reading->line, *reading->next++);
	return list_has(option->values, span_of(""));
}

static bool read_word(struct reading *reading, const char *word)
{
	const struct client_form *form = &reading->line->known->form;
	if (list_has("-f --function", span_of(word)))
		return read_option(reading, &(struct client_option){word, form->function.text});
	if (strcmp(word, "--api") == 0)
		return read_option(reading, &(struct client_option){word, "#"}) &&
		       strcmp(reading->next[-1], form->is_wide ? "1" : "0") == 0;
	if (list_has("-r --precision", span_of(word))) {
		bool is_first = !reading->precision;
		reading->precision = *reading->next;
		return is_first && read_option(reading, &(struct client_option){word, PRECISIONS});
	}
	int index = unseen_flag(reading, word);
	if (index >= 0)
		return read_flag(reading, index, word);
	if (list_has("--alphai --betai", span_of(word)))
		return read_imaginary_part(reading, word);
	for (const struct client_synonym *other = reading->client->synonyms; other->name; other++)
		if (strcmp(word, other->name) == 0 &&
		    (index = unseen_flag(reading, other->meaning)) >= 0)
			return read_flag(reading, index, other->is_slip ? other->meaning : word);
	for (const struct client_option *option = reading->client->options; option->name; option++)
		if (strcmp(word, option->name) == 0)
			return read_option(reading, option);
	return false;
}

/* The client takes -r for every type that is not given. */
static bool spread_precision(struct reading *reading)
{
	const struct client_form *form = &reading->line->known->form;
	for (unsigned i = 0; i < form->count; i++) {
		struct span name = form->flags[i].name;
		struct client_word word;
		bool is_type = form->flags[i].fixed || memmem(name.start, name.length, "_type", 5);
		if (!is_type || (reading->seen >> i & 1))
			continue;
		if (reading->precision
			    ? !give_value(reading, (int)i, spelled_out(reading->precision), &word)
			    : form->flags[i].fixed != NULL)
			return false;
	}
	return true;
}

/* A library writes every flag, so a line that lacks one was cut, unless our comment accounts for
 * it. */
static bool check_against_own_line(const struct bench_client *client, const char *comment,
				   struct client_line *line)
{
	uint64_t excused = forget_unknown(&line->draft, comment);
	uint64_t missing = 0;
	struct bench_command command = {line->draft.function->routine, line->draft.inputs, NULL};
	struct capture own;
	bool runs = client->print(capture_start(&own), &command, &missing);
	char *text = capture_finish(&own);
	line->record.vendor_command = strcmp(text, line->command) == 0 ? NULL : line->command;
	free(text);
	return runs && !(missing & line->known->flag_words & ~excused);
}

static bool read_as(const struct bench_client *client, const struct catalog_function *function,
		    const struct command_words *words, option_reader *read_options,
		    struct client_line *line)
{
	struct reading reading = {.client = client, .line = line, .next = words->words + 1};
	line->known = known_form_of(client, function);
	line->length = 0;
	if (line->known->form.is_wide && !word_after(words, "--api"))
		return false;
	draft_start(&line->draft, function);
	append(line, client->program);
	while (*reading.next)
		if (!read_word(&reading, *reading.next++))
			return false;
	if (read_options)
		read_options(&line->draft, words);
	return spread_precision(&reading) && check_against_own_line(client, words->comment, line);
}

bool is_commented_out(const struct log_line *line)
{
	return line->text[strspn(line->text, " \t")] == '#';
}

/* By a prompt's last character. A per cent sign after a digit belongs to a progress report. */
static bool is_typed(const char *start, const char *command)
{
	for (const char *at = start; at + 1 < command; at++) {
		bool ends_prompt = *at == '$' || *at == '#' ||
				   (*at == '%' && (at == start || !isdigit((uint8_t)at[-1]))) ||
				   (*at == '+' && start + strspn(start, "+") > at);
		if (ends_prompt && at[1] == ' ')
			return true;
	}
	return false;
}

static bool is_own_comment(const char *comment)
{
	return comment && has_prefix(comment, " calls=");
}

static const char *function_of(struct command_words *words)
{
	for (size_t i = 1; i + 1 < words->count; i++) {
		if (!list_has("-f --function", span_of(words->words[i])))
			continue;
		/* rocBLAS logs dot_ex_64, which the client does not know, and leaves out the 3 of
		 * gemm_batched_ex3, so that it would run another function. */
		char *width = strstr(words->words[i + 1], "_ex_64");
		if (width && word_after(words, "--api"))
			width[strlen("_ex")] = '\0';
		if (strcmp(words->words[i + 1], "gemm_batched_ex") == 0 &&
		    word_after(words, "--composite_compute_type"))
			words->words[i + 1] = "gemm_batched_ex3";
		return words->words[i + 1];
	}
	return "";
}

static bool read_command(const struct bench_client *client, char *text, bool may_be_cut,
			 option_reader *read_options, struct client_line *out)
{
	struct command_words words;
	if (!split_command(text, &words) || !is_whole_command(&words, may_be_cut))
		return false;
	const struct candidates *candidates = candidates_for(client, function_of(&words));
	out->record = (struct log_record){
		.totals = parse_bench_comment(words.comment),
		.form = is_own_comment(words.comment) ? LOG_ONLY_FORM : LOG_BENCH_FORM,
	};
	for (size_t i = 0; candidates && i < candidates->count; i++)
		if (read_as(client, candidates->functions[i], &words, read_options, out))
			return true;
	return false;
}

enum log_verdict read_client_line(const struct bench_client *client, const struct log_line *line,
				  const char *name, option_reader *read_options,
				  struct client_line *out)
{
	static struct hash_table memo;

	const char *arguments = name + strcspn(name, " ");
	arguments += strspn(arguments, " ");
	if (is_commented_out(line) || is_typed(line->text, name) || *arguments != '-')
		return LOG_NOT_MINE;
	if (line->may_be_cut || !memo_recall(&memo, span_of(name), out, sizeof *out)) {
		char *text = checked(strdup(name));
		bool understood = read_command(client, text, line->may_be_cut, read_options, out);
		free(text);
		if (!understood)
			return LOG_NOT_UNDERSTOOD;
		if (!line->may_be_cut)
			memo_keep(&memo, span_of(name), out, sizeof *out);
	}
	/* A recalled record points into an earlier copy. */
	out->record.draft = &out->draft;
	out->record.vendor_command = out->record.vendor_command ? out->command : NULL;
	return LOG_UNDERSTOOD;
}
