/* Which values are kept for a catalogued function, and in which words of a call. */
#ifndef DIAGTRACE_COMMON_CATALOG_FIELDS_H
#define DIAGTRACE_COMMON_CATALOG_FIELDS_H

#include "common/catalog/catalog.h"
#include "common/format/trace_format.h"

#define MAX_FIELDS (2 * TRACE_MAX_WORDS)

struct catalog_field {
	const struct catalog_arg *arg; /* NULL for the result */
	uint16_t enumeration;
	uint8_t type;
	uint8_t role;
	uint8_t word; /* among the inputs or the outputs, as the role says */
};

/* The inputs and the outputs each end with a mask of the values that are unknown. Each count of
 * words includes that mask, unless there are no values at all. */
struct catalog_fields {
	struct catalog_field fields[MAX_FIELDS];
	uint8_t count;
	uint8_t input_words;
	uint8_t output_words;
};

void catalog_list_fields(const struct catalog_function *function, struct catalog_fields *list);

/* STATUS_NONE unless the field is the function's status. `function` is NULL if this build does not
 * know it, and then the name of its family decides. */
enum status_kind field_status_kind(const struct catalog_function *function, const char *family,
				   const char *name, unsigned type, unsigned role);

static inline bool status_is_failure(enum status_kind kind, bool is_zero)
{
	return kind != STATUS_NONE && is_zero == (kind == STATUS_SUCCESS);
}

/* Whether this is the output that, unless it is 0, tells of trouble that the status leaves out. */
bool is_warning_field(const char *name, unsigned type, unsigned role);

/* Whether this is the input that names a launch's kernel. */
bool is_kernel_field(const char *name, unsigned type, unsigned role);

static inline const char *catalog_field_name(const struct catalog_field *field)
{
	return field->arg ? catalog_text(field->arg->name) : "result";
}

#endif
