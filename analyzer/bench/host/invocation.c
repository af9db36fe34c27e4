#include "bench/host/invocation.h"

#include "bench/base/narrow.h"

#include <inttypes.h>
#include <string.h>

/* Defines select_none(), which is passed for any callback, such as that of dgees. */
#include "bench/snippets/select_none.inc"
#include "common/catalog/fields.h"

enum catalog_type invocation_type(const struct invocation *invocation, enum catalog_type declared)
{
	return declared != CATALOG_INT		 ? declared
	       : invocation->entry.wide_integers ? CATALOG_I64
						 : CATALOG_I32;
}

static ffi_type *ffi_type_of(enum catalog_type type)
{
	switch (type) {
	case CATALOG_VOID:
		return &ffi_type_void;
	case CATALOG_CHAR:
	case CATALOG_U8:
		return &ffi_type_uint8;
	case CATALOG_I8:
		return &ffi_type_sint8;
	case CATALOG_I16:
		return &ffi_type_sint16;
	case CATALOG_U16:
	case CATALOG_F16:
	case CATALOG_BF16:
		return &ffi_type_uint16;
	case CATALOG_I32:
	case CATALOG_ENUM:
	case CATALOG_HANDLE32:
		return &ffi_type_sint32;
	case CATALOG_U32:
		return &ffi_type_uint32;
	case CATALOG_I64:
	case CATALOG_U64:
		return &ffi_type_sint64;
	case CATALOG_F32:
		return &ffi_type_float;
	case CATALOG_F64:
		return &ffi_type_double;
	case CATALOG_C32:
		return &ffi_type_complex_float;
	case CATALOG_C64:
		return &ffi_type_complex_double;
	default:
		return &ffi_type_pointer;
	}
}

bool load_scalar(union scalar *scalar, enum catalog_type type, struct value value, const char *name,
		 struct problem *problem)
{
	*scalar = (union scalar){.f64 = {0, 0}};
	if (type == CATALOG_F32 || type == CATALOG_C32)
		*scalar = (union scalar){.f32 = {(float)value.real, (float)value.imaginary}};
	else if (type == CATALOG_F64 || type == CATALOG_C64)
		*scalar = (union scalar){.f64 = {value.real, value.imaginary}};
	else
		scalar->integer = is_narrow(type) ? narrow_bits(value.real, type) : value.integer;
	if ((type == CATALOG_I8 && value.integer != (int8_t)value.integer) ||
	    (type == CATALOG_I16 && value.integer != (int16_t)value.integer))
		return FAIL(problem, "--%s %" PRId64 " does not fit its type", name, value.integer);
	if (type == CATALOG_I32 && value.integer != (int32_t)value.integer)
		return FAIL(problem, "--%s %" PRId64 " does not fit this library's 32-bit integers",
			    name, value.integer);
	return true;
}

static void pass(struct invocation *invocation, unsigned *count, ffi_type *type, void *value)
{
	invocation->types[*count] = type;
	invocation->values[(*count)++] = value;
}

static void pass_word(struct invocation *invocation, unsigned *count, union scalar word)
{
	invocation->extras[*count] = word;
	pass(invocation, count, &ffi_type_pointer, &invocation->extras[*count]);
}

struct value invocation_input(const struct invocation *invocation, unsigned index)
{
	const struct field *field = invocation->draft.arg_fields[index];
	if (!field || field->role != FIELD_INPUT)
		return (struct value){.kind = VALUE_UNKNOWN};
	return field_value(invocation->draft.function->routine, field, invocation->draft.inputs);
}

static bool pass_argument(struct invocation *invocation, unsigned *count, unsigned index,
			  struct problem *problem)
{
	const struct catalog_arg *arg = &catalog_args_of(function_of(invocation))[index];
	enum catalog_type type = invocation_type(invocation, arg->type);
	struct value value = invocation_input(invocation, index);
	union scalar *scalar = &invocation->scalars[index];
	bool is_opaque = type == CATALOG_HANDLE || type == CATALOG_ADDRESS;
	if (arg->passing == CATALOG_DERIVED)
		return true;
	const struct operand *operand = invocation->operands[index];
	if (operand)
		pass_word(invocation, count,
			  (union scalar){.pointer = operand->is_list ? (void *)operand->list
								     : operand->data});
	else if (type == CATALOG_POINTER)
		pass_word(invocation, count, (union scalar){.integer = (intptr_t)select_none});
	else if (is_opaque || type == CATALOG_STRING)
		pass_word(invocation, count, (union scalar){.pointer = value.text});
	else if (!load_scalar(scalar, type, value, catalog_text(arg->name), problem))
		return false;
	else if (arg->passing == CATALOG_BY_VALUE)
		pass(invocation, count, ffi_type_of(type), scalar);
	else
		pass_word(invocation, count, (union scalar){.pointer = scalar});
	return true;
}

bool has_hidden_result(const struct invocation *invocation)
{
	const struct catalog_function *function = function_of(invocation);
	return function->abi == CATALOG_ABI_FORTRAN &&
	       invocation->entry.results != RESULTS_IN_REGISTERS &&
	       (function->result_type == CATALOG_C32 || function->result_type == CATALOG_C64);
}

enum catalog_type invocation_result_type(const struct invocation *invocation)
{
	const struct catalog_function *function = function_of(invocation);
	bool widened = function->abi == CATALOG_ABI_FORTRAN &&
		       function->result_type == CATALOG_F32 &&
		       invocation->entry.results == RESULTS_AS_F2C;
	return widened ? CATALOG_F64 : invocation_type(invocation, function->result_type);
}

bool invocation_load(struct invocation *invocation, struct problem *problem)
{
	const struct catalog_function *function = function_of(invocation);
	const struct catalog_arg *args = catalog_args_of(function);
	unsigned count = 0;
	if (has_hidden_result(invocation))
		pass_word(invocation, &count, (union scalar){.pointer = &invocation->result});
	for (unsigned i = 0; i < function->arg_count; i++)
		if (!pass_argument(invocation, &count, i, problem))
			return false;
	for (unsigned i = 0; i < function->arg_count && function->abi == CATALOG_ABI_FORTRAN; i++) {
		const char *text = args[i].type == CATALOG_STRING
					   ? invocation_input(invocation, i).text
					   : NULL;
		if (args[i].type == CATALOG_CHAR || args[i].type == CATALOG_STRING)
			pass_word(invocation, &count,
				  (union scalar){.integer = text ? (int64_t)strlen(text) : 1});
	}
	ffi_type *result = ffi_type_of(
		has_hidden_result(invocation) ? CATALOG_VOID : invocation_result_type(invocation));
	return ffi_prep_cif(&invocation->cif, FFI_DEFAULT_ABI, count, result, invocation->types) ==
		       FFI_OK ||
	       FAIL(problem, "libffi cannot make this call");
}

static struct value value_of(const union scalar *scalar, enum catalog_type type)
{
	switch (type) {
	case CATALOG_F32:
	case CATALOG_C32:
		return (struct value){type == CATALOG_F32 ? VALUE_REAL : VALUE_COMPLEX, true,
				      .real = scalar->f32[0],
				      .imaginary = type == CATALOG_F32 ? 0 : scalar->f32[1]};
	case CATALOG_F64:
	case CATALOG_C64:
		return (struct value){type == CATALOG_F64 ? VALUE_REAL : VALUE_COMPLEX,
				      .real = scalar->f64[0],
				      .imaginary = type == CATALOG_F64 ? 0 : scalar->f64[1]};
	case CATALOG_CHAR:
		return (struct value){VALUE_LETTER, .integer = (uint8_t)scalar->integer};
	default:
		return integer_value(element_size(type) == sizeof(int32_t)
					     ? (int32_t)scalar->integer
					     : scalar->integer);
	}
}

void invocation_collect(struct invocation *invocation)
{
	const struct catalog_arg *args = catalog_args_of(function_of(invocation));
	FOR_EACH_FIELD(field, invocation->draft.function->routine) {
		int index = field->catalog_arg;
		if (field->role == FIELD_RESULT)
			draft_set(
				&invocation->draft, field,
				value_of(&invocation->result, invocation_result_type(invocation)));
		else if (field->role != FIELD_INPUT)
			draft_set(&invocation->draft, field,
				  value_of(&invocation->scalars[index],
					   invocation_type(invocation, args[index].type)));
	}
}

int64_t invocation_status(const struct invocation *invocation)
{
	const struct routine *routine = invocation->draft.function->routine;
	return routine->status
		       ? field_value(routine, routine->status, invocation->draft.outputs).integer
		       : 0;
}

bool invocation_failed(const struct invocation *invocation)
{
	return status_is_failure(invocation->draft.function->routine->status_kind,
				 invocation_status(invocation) == 0);
}
