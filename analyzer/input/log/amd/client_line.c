#include "input/log/amd/client_line.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "input/log/parse/named_call.h"
#include "input/log/parse/parse_cache.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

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
	uint64_t seen; /* a bit for each input that a flag has named */
	/* The flags that set no input of the draft. */
	char *const *others[MAX_COMMAND_WORDS];
	size_t other_count;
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

	/* The index is built on a client's first use. An entry under this impossible name marks
	 * that as done. */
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

/* Early releases wrote a precision as one letter. */
static const char *spelled_out(const char *precision)
{
	static const char letters[] = "hsdcz";
	static const char *const types[] = {"f16_r", "f32_r", "f64_r", "f32_c", "f64_c"};

	const char *letter = strlen(precision) == 1 ? strchr(letters, *precision) : NULL;
	return letter ? types[letter - letters] : precision;
}

/* The client's default for the flag, or an empty word. */
static struct client_word default_of(const struct bench_client *client, struct span flag)
{
	struct client_word word = {""};
	for (const char *list = client->defaults; list && *list;) {
		struct span name = next_word(&list);
		struct span value = next_word(&list);
		if (name.length == flag.length &&
		    memcmp(name.start, flag.start, flag.length) == 0) {
			memcpy(word.text, value.start, value.length);
			break;
		}
	}
	return word;
}

static struct client_word precision_of(const struct bench_client *client,
				       const struct command_words *words)
{
	const char *given = word_after(words, "-r");
	given = given ? given : word_after(words, "--precision");
	struct client_word word;
	snprintf(word.text, sizeof word.text, "%s",
		 spelled_out(given ? given : default_of(client, span_of("-r")).text));
	return word;
}

static bool is_wide(const struct command_words *words)
{
	const char *api = word_after(words, "--api");
	return api && strcmp(api, "1") == 0;
}

/* The client takes -r for every type that is not given. */
static bool has_types_of(const struct client_form *form, const struct command_words *words,
			 const char *precision)
{
	for (const struct client_flag *flag = form->flags; flag < form->flags + form->count;
	     flag++) {
		const char *given = flag->fixed ? word_after(words, flag->name.start) : NULL;
		if (span_is(flag->name, "-r"))
			given = word_after(words, "--a_type");
		if (flag->fixed &&
		    strcmp(given ? spelled_out(given) : precision, spelled_out(flag->fixed)) != 0)
			return false;
	}
	return form->is_wide == is_wide(words);
}

static int flag_named(const struct reading *reading, const char *name, bool must_be_new)
{
	const struct known_form *known = reading->line->known;
	for (unsigned i = 0; known && i < known->form.count; i++) {
		const struct field *field = known->fields[i];
		if (span_is(known->form.flags[i].name, name) &&
		    !(must_be_new && field && (reading->seen >> field->word & 1)))
			return (int)i;
	}
	return -1;
}

/* Adds the flag under that spelling, and the word after it. */
static bool add_pair(struct reading *reading, const char *spelling, const char *value)
{
	reading->next += 2;
	return command_add(&reading->line->text, spelling) &&
	       command_add(&reading->line->text, value);
}

static bool keep_other(struct reading *reading)
{
	reading->others[reading->other_count++] = reading->next;
	return command_keep_flag(&reading->line->text, &reading->next);
}

/* Says whether an unknown value may be a type or an option letter from a later release. */
static bool may_be_enumerator(const struct field *field, const char *text)
{
	return field->type == FIELD_ENUM &&
	       (strstr(field->name, "type")
			? isalpha((uint8_t)*text) && !text[strspn(text, NAME_CHARACTERS)]
			: isalnum((uint8_t)*text) && !text[1]);
}

static bool read_flag(struct reading *reading, int index, const char *spelling)
{
	struct call_draft *draft = &reading->line->draft;
	const struct field *field = reading->line->known->fields[index];
	const char *text = reading->next[1];
	if (!text || !field)
		return text &&
		       add_pair(reading, spelling, reading->line->known->form.flags[index].fixed);
	reading->seen |= (uint64_t)1 << field->word;
	if (strchr(text, ','))
		return false;
	if (!read_client_value(reading->client, draft, field,
			       span_of(strstr(field->name, "type") ? spelled_out(text) : text)))
		return may_be_enumerator(field, text) && keep_other(reading);
	if (field_type_is_real(field->type) && is_number(text))
		return add_pair(reading, spelling, text);
	struct client_word word;
	return value_word(reading->client, field,
			  field_value(draft->function->routine, field, draft->inputs), &word) &&
	       add_pair(reading, spelling, word.text);
}

static bool read_option(struct reading *reading, const struct client_option *option)
{
	const char *value = reading->next[1];
	bool has_value = value && !is_flag(value);
	if (!option->values ? has_value
	    : !has_value    ? !list_has(option->values, span_of(""))
			    : strcmp(option->values, "#") == 0 && !is_number(value))
		return false;
	return keep_other(reading);
}

static bool read_word(struct reading *reading)
{
	const char *word = reading->next[0];
	const char *value = reading->next[1];
	int index = flag_named(reading, word, true);
	if (index >= 0)
		return read_flag(reading, index, word);
	if (list_has("-f --function -r --precision", span_of(word)) ||
	    (strcmp(word, "--api") == 0 && value && list_has("0 1", span_of(value))))
		return value && *value && !value[strspn(value, NAME_CHARACTERS)] &&
		       add_pair(reading, word, value);
	for (const struct client_synonym *other = reading->client->synonyms; other->name; other++)
		if (strcmp(word, other->name) == 0 &&
		    (index = flag_named(reading, other->meaning, true)) >= 0)
			return read_flag(reading, index, other->meaning);
	if ((index = flag_named(reading, word, false)) >= 0)
		return read_flag(reading, index, word);
	if (list_has("--alphai --betai", span_of(word)))
		return read_option(reading, &(struct client_option){word, "#"});
	for (const struct client_option *option = reading->client->options; option->name; option++)
		if (strcmp(word, option->name) == 0)
			return read_option(reading, option);
	return keep_other(reading);
}

static void take_defaults(struct reading *reading, const char *precision)
{
	const struct known_form *known = reading->line->known;
	for (unsigned i = 0; i < known->form.count; i++) {
		struct span name = known->form.flags[i].name;
		if (!known->fields[i] || (reading->seen >> known->fields[i]->word & 1))
			continue;
		struct client_word word = default_of(reading->client, name);
		bool is_type = span_is(name, "-r") ||
			       (!*word.text && memmem(name.start, name.length, "_type", 5));
		read_client_value(reading->client, &reading->line->draft, known->fields[i],
				  span_of(is_type ? precision : word.text));
	}
}

static void take_imaginary_part(struct call_draft *draft, const char *name, const char *text)
{
	struct value value = routine_input(draft->function->routine, draft->inputs, name);
	if (text && value.kind != VALUE_UNKNOWN && span_to_real(span_of(text), &value.imaginary) &&
	    value.imaginary != 0) {
		value.kind = VALUE_COMPLEX;
		draft_set(draft, draft_field(draft, name), value);
	}
}

/* The draft's command in our spelling, or NULL if the client cannot make the call. The caller frees
 * it. */
static char *own_command(const struct bench_client *client, const struct call_draft *draft)
{
	uint64_t missing = 0;
	struct bench_command command = {draft->function->routine, draft->inputs, NULL};
	struct memstream printed;
	bool runs = client->print(memstream_open(&printed), &command, &missing);
	char *own = memstream_close(&printed);
	if (runs)
		return own;
	free(own);
	return NULL;
}

static bool adds_nothing(const struct bench_client *client, const char *own, char *const *flag)
{
	const char *value = flag[1] ? flag[1] : "";
	if (list_has("--alphai --betai", span_of(*flag)) && strtod(value, NULL) == 0)
		return true;
	return list_has(own, span_of(*flag)) ||
	       (*value && strcmp(value, default_of(client, span_of(*flag)).text) == 0);
}

static bool respell(struct reading *reading, const char *own)
{
	struct command_text *text = &reading->line->text;
	text->length = (size_t)snprintf(text->text, sizeof text->text, "%s", own);
	reading->line->own_length = text->length;
	for (size_t i = 0; i < reading->other_count; i++)
		if (!adds_nothing(reading->client, own, reading->others[i]) &&
		    !command_keep_flag(text, &reading->others[i]))
			return false;
	return true;
}

void respell_line(const struct bench_client *client, struct client_line *line)
{
	char *own = line->own_length ? own_command(client, &line->draft) : NULL;
	size_t length = own ? strlen(own) : 0;
	size_t others = line->length - line->own_length;
	if (own && length + others < sizeof line->command) {
		memmove(line->command + length, line->command + line->own_length, others + 1);
		memcpy(line->command, own, length);
		line->own_length = length;
		line->length = length + others;
	}
	free(own);
}

static bool compare_with_own_line(struct reading *reading)
{
	struct client_line *line = reading->line;
	char *own = own_command(reading->client, &line->draft);
	bool fits = !own || !reading->client->respells || respell(reading, own);
	line->record.vendor_command = own && strcmp(own, line->command) == 0 ? NULL : line->command;
	free(own);
	return fits;
}

/* Names the function as the library's trace line would, so that the two records are twins. */
static void name_uncatalogued(const struct bench_client *client, const char *function,
			      const char *precision, struct client_line *line)
{
	const char *letter = "shdcz";
	while (*letter && strcmp(spelled_out((char[]){*letter, '\0'}), precision) != 0)
		letter++;
	bool has_letter = client->respells && !strstr(function, "_ex");
	snprintf(line->name, sizeof line->name, "%s_%.*s%s", client->family, has_letter, letter,
		 function);
	line->record.twin_key = twin_key_of_name(span_of(line->name));
	line->record.vendor_command = line->command;
}

static const char *function_of(const struct bench_client *client, struct command_words *words)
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
		/* A client that has one function needs no name for it. */
		bool is_implied =
			candidates_for(client, "") && strcmp(words->words[i + 1], "matmul") == 0;
		return is_implied ? "" : words->words[i + 1];
	}
	return "";
}

/* Scores how well a function's flags match the command's. One flag that the command has outweighs
 * any number that it lacks. */
static int fit_of(const struct client_form *form, const struct command_words *words)
{
	int fit = 0;
	for (const struct client_flag *flag = form->flags; flag < form->flags + form->count;
	     flag++) {
		bool is_named =
			words->comment && flag->argument && strstr(words->comment, flag->argument);
		for (size_t i = 1; !is_named && i < words->count; i++)
			is_named = span_is(flag->name, words->words[i]);
		fit += is_named ? MOST_CLIENT_FLAGS : -1;
	}
	return fit;
}

/* Two releases' functions may share a name and types, as trmm's do. */
static const struct catalog_function *catalogued(const struct bench_client *client,
						 const char *function,
						 const struct command_words *words,
						 const char *precision)
{
	const struct candidates *candidates = candidates_for(client, function);
	const struct catalog_function *best = NULL;
	for (size_t i = 0; candidates && i < candidates->count; i++) {
		const struct client_form *form =
			&known_form_of(client, candidates->functions[i])->form;
		if (has_types_of(form, words, precision) &&
		    (!best ||
		     fit_of(form, words) > fit_of(&known_form_of(client, best)->form, words)))
			best = candidates->functions[i];
	}
	return best;
}

static bool is_own_comment(const char *comment)
{
	return comment && has_prefix(comment, " calls=");
}

static bool is_option(const struct bench_client *client, const char *word)
{
	for (const struct client_option *option = client->options; option->name; option++)
		if (strcmp(word, option->name) == 0)
			return true;
	return false;
}

static bool read_command(const struct bench_client *client, char *text, bool may_be_cut,
			 option_reader *read_options, struct client_line *out)
{
	struct command_words words;
	if (!split_client_command(text, &words))
		return false;
	const char *last = words.words[words.count - 1];
	/* rocBLAS writes the atomics mode last. After any other flag, more may have been lost. */
	may_be_cut &= !words.comment &&
		      !list_has("--atomics_allowed --atomics_not_allowed", span_of(last));
	/* In a truncated line, an unknown last flag is probably the start of a known one. */
	if (may_be_cut && *last == '-' && !is_number(last) && !is_option(client, last))
		return false;
	const char *name = function_of(client, &words);
	struct client_word precision = precision_of(client, &words);
	const struct catalog_function *function = catalogued(client, name, &words, precision.text);
	if (!function && (!*name || strlen(name) >= sizeof(struct client_word)))
		return false;
	out->record = (struct log_record){
		.totals = parse_bench_comment(words.comment),
		.form = is_own_comment(words.comment) ? LOG_ONLY_FORM : LOG_BENCH_FORM,
	};
	out->known = draft_start(&out->draft, function) ? known_form_of(client, function) : NULL;
	out->record.totals.may_be_cut |= may_be_cut;
	out->text.length = out->own_length = 0;
	command_add(&out->text, client->program);
	struct reading reading = {.client = client, .line = out, .next = words.words + 1};
	while (*reading.next)
		if (!read_word(&reading))
			return false;
	if (!function) {
		name_uncatalogued(client, name, precision.text, out);
		return true;
	}
	out->given = reading.seen;
	take_defaults(&reading, precision.text);
	take_imaginary_part(&out->draft, "alpha", word_after(&words, "--alphai"));
	take_imaginary_part(&out->draft, "beta", word_after(&words, "--betai"));
	if (read_options)
		read_options(&out->draft, &words);
	forget_unknown(&out->draft, words.comment);
	out->record.totals.left_out =
		left_out_by_comment(out->draft.function->routine, words.comment);
	return compare_with_own_line(&reading);
}

bool is_commented_out(const struct log_line *line)
{
	return line->text[strspn(line->text, " \t")] == '#';
}

/* Says whether a shell prompt, or the + of `set -x`, precedes the command. A per cent sign after a
 * digit is a progress report, not a prompt. */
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

static bool asks_for_no_call(const char *arguments)
{
	return *arguments != '-' || asks_for_help(arguments) ||
	       list_has("--version --yaml", (struct span){arguments, strcspn(arguments, " ")});
}

enum log_verdict read_client_line(const struct bench_client *client, const struct log_line *line,
				  const char *name, option_reader *read_options,
				  struct client_line *out)
{
	static struct hash_table cache;

	const char *arguments = name + strcspn(name, " ");
	arguments += strspn(arguments, " ");
	if (is_commented_out(line) || asks_for_no_call(arguments))
		return LOG_NOT_MINE;
	if (line->may_be_cut || !parse_cache_find(&cache, span_of(name), out, sizeof *out)) {
		char *text = checked(strdup(name));
		bool understood = read_command(client, text, line->may_be_cut, read_options, out);
		free(text);
		if (!understood)
			return LOG_NOT_UNDERSTOOD;
		if (!line->may_be_cut)
			parse_cache_add(&cache, span_of(name), out,
					offsetof(struct client_line, command) + out->text.length +
						1);
	}
	/* The library may log the calls that the command then makes. */
	if (out->record.form == LOG_BENCH_FORM && is_typed(line->text, name))
		out->record.form = LOG_TYPED_FORM;
	/* A record from the cache still points into the struct that was first parsed. */
	out->record.draft = &out->draft;
	out->record.vendor_command = out->record.vendor_command ? out->command : NULL;
	return LOG_UNDERSTOOD;
}

bool add_if_uncatalogued(struct log *log, const struct client_line *line)
{
	static const char *const sizes[] = {" -m ", " -n ", " -k ", " --nrhs ", " --batch_count "};

	if (line->known)
		return false;
	struct named_call call;
	named_call_start(&call, log, span_of(line->name),
			 intern(line->name, strcspn(line->name, "_")));
	for (size_t i = 0; i < COUNT(sizes); i++) {
		const char *value = strstr(line->command, sizes[i]);
		const char *name = sizes[i] + strspn(sizes[i], " -");
		if (!value)
			continue;
		value += strlen(sizes[i]);
		named_call_add_text(&call, next_word(&name), next_word(&value));
	}
	struct log_record record = line->record;
	record.draft = named_call_finish(&call);
	log_add(log, &record);
	return true;
}
