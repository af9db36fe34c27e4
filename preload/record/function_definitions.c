#include "record/function_definitions.h"

#include "common/format/trace_encoding.h"
#include "record/named_spec.h"
#include "runtime/memory.h"
#include "writer/definitions.h"

static bool define_enumeration(uint16_t index)
{
	static uint32_t *defined_in;

	if (!defined_in)
		defined_in = memory_keep(catalog_enumeration_count * sizeof *defined_in);
	if (!defined_in || is_defined(&defined_in[index]))
		return true;
	const struct catalog_enumeration *enumeration = &catalog_enumerations[index];
	definition_put_number(index + 1U);
	definition_put_text(catalog_text(enumeration->name));
	definition_put_number(enumeration->count);
	for (uint32_t i = 0; i < enumeration->count; i++) {
		const struct catalog_enumerator *member =
			&catalog_enumerators[enumeration->first_enumerator + i];
		definition_put_number(word_from_signed(member->value));
		definition_put_text(catalog_text(member->name));
	}
	return definition_commit(TRACE_DEFINE_ENUMERATION, &defined_in[index]);
}

/* A region, a proxy or a named function, none of which has any values. */
static bool define_without_words(struct arg_spec *spec)
{
	const unsigned numbers_that_are_zero = 4; /* from the integer bits to the count of fields */
	const struct catalog_function *function = spec->function;

	if (!definition_begin() || (spec->module && !define_module(spec->module)))
		return false;
	definition_put_number(spec->id);
	definition_put_text(spec->is_region || is_named_by_user(spec)
				    ? spec->symbol
				    : catalog_text(function->name));
	definition_put_text(spec->symbol);
	definition_put_text("");
	definition_put_text(spec->is_region
				    ? TRACE_REGION_FAMILY
				    : catalog_text(catalog_families[function->family].name));
	definition_put_number(spec->module ? spec->module->id : 0);
	for (unsigned i = 0; i < numbers_that_are_zero; i++)
		definition_put_number(0);
	if (spec->is_proxy)
		definition_put_number(TRACE_FUNCTION_PROXY);
	return definition_commit(TRACE_DEFINE_FUNCTION, &spec->defined_in);
}

bool define_function(struct arg_spec *spec)
{
	if (is_defined(&spec->defined_in))
		return true;
	if (!is_call(spec) || is_named_by_user(spec))
		return define_without_words(spec);
	if (!definition_begin() || !define_module(spec->module))
		return false;
	const struct catalog_function *function = spec->function;
	const struct catalog_fields *list = arg_spec_fields(function, spec->module);
	const struct catalog_field *end = list->fields + list->count;
	for (const struct catalog_field *field = list->fields; field < end; field++)
		if (field->type == FIELD_ENUM && !define_enumeration(field->enumeration))
			return false;

	definition_put_number(spec->id);
	definition_put_text(catalog_text(function->name));
	definition_put_text(spec->symbol);
	definition_put_text(catalog_text(function->symbol));
	definition_put_text(catalog_text(catalog_families[function->family].name));
	definition_put_number(spec->module->id);
	definition_put_number(spec->integer_bits);
	definition_put_number(list->input_words);
	definition_put_number(list->output_words);
	definition_put_number(list->count);
	for (const struct catalog_field *field = list->fields; field < end; field++) {
		definition_put_text(catalog_field_name(field));
		definition_put_number(field->type);
		definition_put_number(field->role);
		definition_put_number(field->word);
		definition_put_number(field->type == FIELD_ENUM ? field->enumeration + 1U : 0);
	}
	if (spec->was_called_directly)
		definition_put_number(TRACE_FUNCTION_PATCHED);
	return definition_commit(TRACE_DEFINE_FUNCTION, &spec->defined_in);
}
