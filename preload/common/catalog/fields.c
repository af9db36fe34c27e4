#include "common/catalog/fields.h"

#include <string.h>

/* 0 for a type that is not recorded. */
static const uint8_t field_types[] = {
	[CATALOG_INT] = FIELD_SIGNED,
	[CATALOG_I32] = FIELD_SIGNED,
	[CATALOG_I64] = FIELD_SIGNED,
	[CATALOG_U32] = FIELD_UNSIGNED,
	[CATALOG_U64] = FIELD_UNSIGNED,
	[CATALOG_CHAR] = FIELD_LETTER,
	[CATALOG_STRING] = FIELD_TEXT,
	[CATALOG_ENUM] = FIELD_ENUM,
	[CATALOG_F32] = FIELD_F32,
	[CATALOG_F64] = FIELD_F64,
	[CATALOG_C32] = FIELD_C32,
	[CATALOG_C64] = FIELD_C64,
	[CATALOG_POINTER] = 0,
	[CATALOG_U8] = FIELD_UNSIGNED,
	[CATALOG_U16] = FIELD_UNSIGNED,
	[CATALOG_ADDRESS] = FIELD_ADDRESS,
	[CATALOG_HANDLE] = FIELD_HANDLE,
	[CATALOG_HANDLE32] = FIELD_HANDLE,
	[CATALOG_STRUCT] = 0,
	[CATALOG_I8] = FIELD_SIGNED,
	[CATALOG_I16] = FIELD_SIGNED,
	[CATALOG_F16] = FIELD_F32,
	[CATALOG_BF16] = FIELD_F32,
	[CATALOG_SCALAR] = FIELD_SCALAR,
};

static void add(struct catalog_fields *list, struct catalog_field field, enum field_role role)
{
	uint8_t *words = role == FIELD_INPUT ? &list->input_words : &list->output_words;
	if (!field.type || *words + field_type_words(field.type) >= TRACE_MAX_WORDS)
		return;
	field.role = role;
	field.word = *words;
	*words += field_type_words(field.type);
	list->fields[list->count++] = field;
}

void catalog_list_fields(const struct catalog_function *function, struct catalog_fields *list)
{
	list->count = list->input_words = list->output_words = 0;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (arg->passing == CATALOG_ARRAY)
			continue;
		struct catalog_field field = {.arg = arg,
					      .enumeration = arg->enumeration,
					      .type = field_types[arg->type]};
		if (arg->direction & CATALOG_IN)
			add(list, field, FIELD_INPUT);
		if (arg->direction & CATALOG_OUT)
			add(list, field,
			    arg->direction & CATALOG_IN ? FIELD_UPDATED : FIELD_OUTPUT);
	}
	add(list,
	    (struct catalog_field){.enumeration = function->result_enumeration,
				   .type = field_types[function->result_type]},
	    FIELD_RESULT);
	list->input_words += list->input_words > 0;
	list->output_words += list->output_words > 0;
}

bool is_status_field(const char *family, const char *name, unsigned type, unsigned role)
{
	if (role == FIELD_RESULT)
		return type == FIELD_ENUM ||
		       (type == FIELD_SIGNED && strcmp(family, "lapacke") == 0);
	return role == FIELD_OUTPUT && type == FIELD_SIGNED && strcmp(name, "info") == 0;
}

bool is_kernel_field(const char *name, unsigned type, unsigned role)
{
	return role == FIELD_INPUT && type == FIELD_TEXT && strcmp(name, "kernel") == 0;
}
