/* Building a call to a catalogued function from something other than a trace: a log's record, a
 * bench line, or another library's call. */
#ifndef DIAGTRACE_COMMON_CALL_CALL_DRAFT_H
#define DIAGTRACE_COMMON_CALL_CALL_DRAFT_H

#include "common/base/span.h"
#include "common/call/call.h"

struct call_draft {
	const struct function *function;
	/* By the catalog's argument: the field of its input or else its output, or NULL. */
	const struct field *const *arg_fields;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

/* Every value starts unknown. It fails only for a NULL function. */
bool draft_start(struct call_draft *draft, const struct catalog_function *function);

/* Finds the function by its documented name, and prefers the current symbol: cublasDgemm gives
 * cublasDgemm_v2. */
bool draft_start_named(struct call_draft *draft, struct span name);

/* For a function that a log names and the catalog lacks. It has no values and no bench line. */
void draft_start_uncatalogued(struct call_draft *draft, struct span name, const char *family);

/* The input, or else the output, of that name in any letter case; or NULL. */
const struct field *routine_field(const struct routine *routine, struct span name);

/* The same, but NULL for an output. */
const struct field *routine_input_field(const struct routine *routine, const char *name);

/* Unknown if there is no such input. */
struct value routine_input(const struct routine *routine, const uint64_t *inputs, const char *name);

/* Converts between numbers, and between letters and enumerators of that name. Fails, and changes
 * nothing, if the field is NULL or cannot hold the value. */
bool draft_set(struct call_draft *draft, const struct field *field, struct value value);

/* The whole text must be a value of the field's type: a number, RE,IM or (RE,IM), a letter in
 * either case, an enumerator's name or number, or a hexadecimal address. */
bool draft_parse(struct call_draft *draft, const struct field *field, struct span text);

static inline const struct field *draft_field(const struct call_draft *draft, const char *name)
{
	return routine_field(draft->function->routine, span_of(name));
}

static inline struct value integer_value(int64_t integer)
{
	return (struct value){VALUE_SIGNED, .integer = integer};
}

/* An enumerator's name, or a string. */
static inline struct value text_value(const char *text)
{
	return (struct value){VALUE_TEXT, .text = text};
}

#endif
