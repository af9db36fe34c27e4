#include "input/log/amd/client_values.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/hash.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <string.h>

/* Hashes the function's name and types. rocBLAS's bench line says dot for dotc too, so both get the
 * same seed. */
static uint64_t seed_of(const struct client_form *form)
{
	const char *name = form->function.text;
	bool is_dotc = has_prefix(name, "dotc") && !strstr(name, "_ex");
	size_t stem = is_dotc ? 3 : strcspn(name, "_");
	const char *suffix = name + strcspn(name, "_");
	uint64_t seed = hash_bytes(hash_bytes(form->is_wide, name, stem), suffix, strlen(suffix));
	for (unsigned i = 0; i < form->count; i++)
		if (form->flags[i].fixed)
			seed = hash_bytes(seed, form->flags[i].fixed, strlen(form->flags[i].fixed));
	return seed;
}

const struct known_form *known_form_of(const struct bench_client *client,
				       const struct catalog_function *function)
{
	static struct known_form **forms;

	if (!forms)
		forms = allocate(catalog_function_count * sizeof(struct known_form *));
	struct known_form **kept = &forms[function - catalog_functions];
	if (*kept)
		return *kept;
	struct known_form known = {0};
	struct call_draft draft;
	if (!describe_form(client, function, &known.form) || !draft_start(&draft, function))
		return NULL;
	for (unsigned i = 0; i < known.form.count; i++) {
		if (known.form.flags[i].fixed)
			continue;
		const struct field *field = draft_field(&draft, known.form.flags[i].argument);
		known.fields[i] = field;
		known.flag_words |= (uint64_t)1 << field->word;
		if (field->type == FIELD_SIGNED || field->type == FIELD_UNSIGNED ||
		    field->type == FIELD_ENUM)
			known.size_words |= (uint64_t)1 << field->word;
	}
	known.seed = seed_of(&known.form);
	*kept = memcpy(allocate(sizeof known), &known, sizeof known);
	return *kept;
}

uint64_t twin_key_of(const struct known_form *known, const struct call_draft *draft, uint64_t words)
{
	uint64_t key = known->seed;
	for (words &= known->size_words; words; words &= words - 1)
		key = hash_word(key, draft->inputs[__builtin_ctzll(words)]);
	return key;
}

uint64_t twin_key_of_name(struct span name)
{
	size_t width = strlen("_64");
	bool is_wide = name.length > width && has_prefix(name.start + name.length - width, "_64");
	return hash_bytes(0, name.start, name.length - (is_wide ? width : 0));
}

static const struct enumerator *enumerator_of(const struct bench_client *client,
					      const struct field *field, struct span text)
{
	const struct enumerator *members = field->enumeration->members;
	const struct enumerator *end = members + field->enumeration->count;
	for (const struct enumerator *member = members; member < end; member++) {
		const char *word = client->enumerator_word(field, member);
		if (word && *word == *text.start && span_is(text, word))
			return member;
	}
	/* rocBLAS wrote numbers before 3.5, and has misspelled one type since 5.7. */
	int64_t number;
	if (span_to_integer(text, &number))
		for (const struct enumerator *member = members; member < end; member++)
			if (member->value == number && client->enumerator_word(field, member))
				return member;
	return span_is(text, "i_r32") ? enumerator_of(client, field, span_of("i32_r")) : NULL;
}

bool read_client_value(const struct bench_client *client, struct call_draft *draft,
		       const struct field *field, struct span text)
{
	if (text.length == 0)
		return false;
	if (field->type != FIELD_ENUM)
		return draft_parse(draft, field, text);
	const struct enumerator *member = enumerator_of(client, field, text);
	return member && draft_set(draft, field, integer_value(member->value));
}

static const struct field *field_named(const struct known_form *known,
				       const struct routine *routine, struct span name)
{
	for (unsigned i = 0; i < known->form.count; i++)
		if (known->fields[i] && names_agree(name, known->form.flags[i].name))
			return known->fields[i];
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field) && names_agree(name, span_of(field->name)))
			return field;
	return NULL;
}

const struct field *field_of_key(const struct known_form *known, const struct call_draft *draft,
				 struct span key)
{
	static const char *const other_names[][2] = {
		{"transa", "transposeA"},  {"trans", "transposeA"},  {"m", "n"},
		{"batch", "batch_count"},  {"bc", "batch_count"},    {"bsa", "stride_a"},
		{"bsinva", "stride_inva"}, {"leftsv", "left_svect"}, {"rightsv", "right_svect"},
		{"mode", "fast_alg"},	   {"ldf", "ldt"},	     {"incp", "incx"},
	};

	const struct routine *routine = draft->function->routine;
	const struct field *field = field_named(known, routine, key);
	for (size_t i = 0; !field && i < COUNT(other_names); i++)
		if (names_agree(key, span_of(other_names[i][0])))
			field = field_named(known, routine, span_of(other_names[i][1]));
	return field;
}

static struct span take_word(const char **at, const char *punctuation)
{
	const char *start = *at;
	while (isalnum((uint8_t) * *at) || (**at && strchr(punctuation, **at)))
		(*at)++;
	return (struct span){start, *at - start};
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

bool next_pair(struct pair_list *list)
{
	if (list->is_closed)
		return false;
	const char *at = list->next + strspn(list->next, " ");
	/* A caller that found the first key by its name is already past the opening quote. */
	at += is_quote(*at);
	list->key = take_word(&at, "_");
	at += is_quote(*at);
	if (list->key.length == 0 || *at++ != ':')
		return false;
	at += strspn(at, " ");
	const char *quote = is_quote(*at) ? at++ : NULL;
	list->value = take_word(&at, "_.+-");
	if (quote && *at++ != *quote)
		return false;
	at += strspn(at, " ");
	list->is_closed = *at == list->closing;
	list->next = at + 1;
	return list->is_closed || *at == ',';
}
