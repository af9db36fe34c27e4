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
	[CATALOG_LIST] = FIELD_TEXT,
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

/* A trace does not say which field is the status. For a family that this build does not know, go by
 * the two commonest conventions. */
static enum status_kind guess_status_kind(const char *name, unsigned type, unsigned role)
{
	if (role == FIELD_RESULT)
		return type == FIELD_ENUM ? STATUS_CODE : STATUS_NONE;
	return type == FIELD_SIGNED && strcmp(name, "info") == 0 ? STATUS_INFO : STATUS_NONE;
}

enum status_kind field_status_kind(const struct catalog_function *function, const char *family,
				   const char *name, unsigned type, unsigned role)
{
	if (role != FIELD_RESULT && role != FIELD_OUTPUT)
		return STATUS_NONE;
	const struct catalog_family *known =
		function ? catalog_family_of(function) : catalog_find_family(family);
	if (!known)
		return guess_status_kind(name, type, role);
	const struct catalog_status *status =
		&catalog_statuses[function ? function->status : known->status];
	bool has_right_type =
		type == FIELD_ENUM || (!status->only_if_enum &&
				       (type == FIELD_SIGNED ||
					(type == FIELD_ADDRESS && status->kind == STATUS_SUCCESS)));
	bool is_source =
		strcmp(role == FIELD_RESULT ? "result" : name, catalog_text(status->source)) == 0;
	return has_right_type && is_source ? status->kind : STATUS_NONE;
}

bool is_warning_field(const char *name, unsigned type, unsigned role)
{
	return role == FIELD_OUTPUT && type == FIELD_ENUM && strcmp(name, "warning") == 0;
}

bool is_kernel_field(const char *name, unsigned type, unsigned role)
{
	return role == FIELD_INPUT && type == FIELD_TEXT && strcmp(name, "kernel") == 0;
}
