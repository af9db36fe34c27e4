#include "common/call/call_draft.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/catalog/fields.h"
#include "common/format/trace_encoding.h"

#define LONGEST_NAME 128

struct description {
	const struct function *function;
	const struct field *arg_fields[CATALOG_MAX_ARGS];
};

static const struct enumeration *describe_enumeration(uint16_t index)
{
	const struct catalog_enumeration *listed = &catalog_enumerations[index];
	struct enumerator *members = allocate(listed->count * sizeof *members);
	for (uint32_t i = 0; i < listed->count; i++) {
		const struct catalog_enumerator *member =
			&catalog_enumerators[listed->first_enumerator + i];
		members[i] =
			(struct enumerator){member->value, intern_text(catalog_text(member->name))};
	}
	struct enumeration enumeration = {intern(members, listed->count * sizeof *members),
					  listed->count};
	deallocate(members);
	return intern(&enumeration, sizeof enumeration);
}

static const struct function *function_of(const struct routine *draft, const char *symbol)
{
	struct function function = {.routine = routine_intern(draft),
				    .symbol = intern_text(symbol)};
	return intern(&function, sizeof function);
}

/* The routine must be identical to the one that a trace of this function gives. Both are interned,
 * so calls from logs and from traces then add up. */
static const struct description *describe(const struct catalog_function *entry)
{
	struct catalog_fields list;
	struct field fields[MAX_FIELDS];
	catalog_list_fields(entry, &list);
	for (unsigned i = 0; i < list.count; i++) {
		const struct catalog_field *field = &list.fields[i];
		fields[i] = (struct field){
			.name = intern_text(catalog_field_name(field)),
			.enumeration = field->type == FIELD_ENUM
					       ? describe_enumeration(field->enumeration)
					       : NULL,
			.type = field->type,
			.role = field->role,
			.word = field->word,
		};
	}
	struct routine routine = {
		.name = intern_text(catalog_text(entry->name)),
		.family = intern_text(catalog_text(catalog_families[entry->family].name)),
		.catalog = entry,
		.fields = fields,
		.field_count = list.count,
		.input_words = list.input_words,
		.output_words = list.output_words,
	};
	struct description description = {
		.function = function_of(&routine, catalog_text(entry->symbol))};
	FOR_EACH_FIELD(field, description.function->routine)
		if (field->catalog_arg >= 0 && field->role <= FIELD_OUTPUT)
			description.arg_fields[field->catalog_arg] = field;
	return intern(&description, sizeof description);
}

static void make_unknown(uint64_t *words, unsigned count)
{
	if (count == 0)
		return;
	memset(words, 0, count * sizeof *words);
	words[count - 1] = ((uint64_t)1 << (count - 1)) - 1;
}

bool draft_start(struct call_draft *draft, const struct catalog_function *function)
{
	static const struct description **descriptions;

	if (!function)
		return false;
	if (!descriptions)
		descriptions = allocate(catalog_function_count * sizeof(struct description *));
	const struct description **description = &descriptions[function - catalog_functions];
	if (!*description)
		*description = describe(function);
	draft->function = (*description)->function;
	draft->arg_fields = (*description)->arg_fields;
	make_unknown(draft->inputs, draft->function->routine->input_words);
	make_unknown(draft->outputs, draft->function->routine->output_words);
	return true;
}

bool draft_start_named(struct call_draft *draft, struct span name)
{
	char current[LONGEST_NAME + sizeof "_v2"];
	if (name.length > LONGEST_NAME)
		return false;
	memcpy(mempcpy(current, name.start, name.length), "_v2", sizeof "_v2");
	const struct catalog_function *function = catalog_find(current, strlen(current));
	if (!function || !span_is(name, catalog_text(function->name)))
		function = catalog_find(name.start, name.length);
	return draft_start(draft, function);
}

void draft_start_uncatalogued(struct call_draft *draft, struct span name, const char *family)
{
	struct routine routine = {.name = intern(name.start, name.length),
				  .family = intern_text(family)};
	draft->function = function_of(&routine, routine.name);
	draft->arg_fields = NULL;
}

const struct field *routine_field(const struct routine *routine, struct span name)
{
	const int case_bit = 'a' ^ 'A';
	int initial = name.length > 0 ? name.start[0] | case_bit : 0;
	FOR_EACH_FIELD(field, routine)
		if ((field->name[0] | case_bit) == initial && field->role <= FIELD_OUTPUT &&
		    span_is_in_any_case(name, field->name))
			return field;
	return NULL;
}

const struct field *routine_input_field(const struct routine *routine, const char *name)
{
	const struct field *field = routine_field(routine, span_of(name));
	return field && field->role == FIELD_INPUT ? field : NULL;
}

struct value routine_input(const struct routine *routine, const uint64_t *inputs, const char *name)
{
	const struct field *field = routine_input_field(routine, name);
	return field ? field_value(routine, field, inputs) : (struct value){.kind = VALUE_UNKNOWN};
}

static bool encode_real(enum field_type type, struct value value, uint64_t *words)
{
	bool is_complex = value.kind == VALUE_COMPLEX;
	if (value.kind == VALUE_SIGNED)
		value.real = (double)value.integer;
	else if (value.kind != VALUE_REAL && !is_complex)
		return false;
	if ((type == FIELD_F32 || type == FIELD_F64) && value.imaginary != 0)
		return false;
	bool single = type == FIELD_SCALAR ? value.single_precision
					   : type == FIELD_F32 || type == FIELD_C32;
	if (type == FIELD_SCALAR)
		*words++ = (single ? SCALAR_F32 : SCALAR_F64) | (is_complex ? SCALAR_COMPLEX : 0);
	words[0] = single ? word_from_f32(&(float){(float)value.real}) : word_from_f64(&value.real);
	words[1] = single ? word_from_f32(&(float){(float)value.imaginary})
			  : word_from_f64(&value.imaginary);
	return true;
}

static bool encode(const struct routine *routine, const struct field *field, struct value value,
		   uint64_t *words)
{
	char letter = (char)value.integer;
	struct span name =
		value.kind == VALUE_TEXT ? span_of(value.text) : (struct span){&letter, 1};
	bool is_name = value.kind == VALUE_TEXT || value.kind == VALUE_LETTER;
	bool is_integer = value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED;
	switch (field->type) {
	case FIELD_ENUM:
		is_integer |= is_name &&
			      enumerator_parse(field->enumeration, field_is_bit_set(routine, field),
					       name, &value.integer);
		/* fall through */
	case FIELD_SIGNED:
		*words = word_from_signed(value.integer);
		return is_integer;
	case FIELD_UNSIGNED:
	case FIELD_ADDRESS:
		*words = (uint64_t)value.integer;
		return value.kind == VALUE_UNSIGNED || value.kind == VALUE_ADDRESS ||
		       (is_integer && value.integer >= 0);
	case FIELD_LETTER:
		*words = (uint8_t)upper_case(name.start[0]);
		return is_name && name.length == 1;
	case FIELD_TEXT:
		*words = is_name ? (uintptr_t)intern(name.start, name.length) : 0;
		return is_name;
	case FIELD_HANDLE:
		*words = (uintptr_t)intern(&(struct handle){.address = (uint64_t)value.integer},
					   sizeof(struct handle));
		return value.kind == VALUE_ADDRESS;
	default:
		return encode_real(field->type, value, words);
	}
}

static inline void store(struct call_draft *draft, const struct field *field,
			 const uint64_t encoded[3], bool is_known)
{
	const struct routine *routine = draft->function->routine;
	bool is_input = field->role == FIELD_INPUT;
	uint64_t *words = is_input ? draft->inputs : draft->outputs;
	uint64_t *unknown = &words[(is_input ? routine->input_words : routine->output_words) - 1];
	for (unsigned i = 0; i < field_type_words(field->type); i++)
		words[field->word + i] = encoded[i];
	uint64_t mask = field_word_mask(field->type) << field->word;
	*unknown = is_known ? *unknown & ~mask : *unknown | mask;
}

bool draft_set(struct call_draft *draft, const struct field *field, struct value value)
{
	uint64_t encoded[3] = {0};
	if (!field || (value.kind != VALUE_UNKNOWN &&
		       !encode(draft->function->routine, field, value, encoded)))
		return false;
	store(draft, field, encoded, value.kind != VALUE_UNKNOWN);
	return true;
}

static bool parse_real(struct span text, struct value *value)
{
	if (text.length >= 2 && text.start[0] == '(' && text.start[text.length - 1] == ')')
		text = (struct span){text.start + 1, text.length - 2};
	const char *comma = memchr(text.start, ',', text.length);
	size_t real_length = comma ? (size_t)(comma - text.start) : text.length;
	value->kind = comma ? VALUE_COMPLEX : VALUE_REAL;
	return span_to_real((struct span){text.start, real_length}, &value->real) &&
	       (!comma || span_to_real((struct span){comma + 1, text.length - real_length - 1},
				       &value->imaginary));
}

static bool parse(const struct routine *routine, const struct field *field, struct span text,
		  struct value *value)
{
	switch (field->type) {
	case FIELD_ENUM:
		value->kind = VALUE_SIGNED;
		return span_to_integer(text, &value->integer) ||
		       enumerator_parse(field->enumeration, field_is_bit_set(routine, field), text,
					&value->integer);
	case FIELD_UNSIGNED:
		value->kind = VALUE_UNSIGNED;
		return span_to_unsigned(text, (uint64_t *)&value->integer);
	case FIELD_LETTER:
		*value = (struct value){VALUE_LETTER,
					.integer = text.length ? (uint8_t)text.start[0] : 0};
		return text.length == 1;
	case FIELD_TEXT:
		*value = text_value(intern(text.start, text.length));
		return true;
	case FIELD_ADDRESS:
	case FIELD_HANDLE:
		value->kind = VALUE_ADDRESS;
		return span_to_address(text, &value->integer);
	default:
		return parse_real(text, value);
	}
}

bool draft_parse(struct call_draft *draft, const struct field *field, struct span text)
{
	/* Most values in a log are sizes, and passing a struct value costs more than parsing one.
	 */
	if (field && field->type == FIELD_SIGNED) {
		int64_t integer;
		if (!span_to_integer(text, &integer))
			return false;
		store(draft, field, (uint64_t[3]){word_from_signed(integer)}, true);
		return true;
	}
	struct value value = {.kind = VALUE_UNKNOWN};
	return field && parse(draft->function->routine, field, text, &value) &&
	       draft_set(draft, field, value);
}
