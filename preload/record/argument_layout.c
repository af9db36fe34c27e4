/* The System V convention for x86-64. */
#include "record/argument_layout.h"

#include "record/machine.h"

/* Nothing tells how many arguments a variadic call has. Those in the catalog report an error with
 * a format and one or two values. */
#define VARIADIC_STACK_WORDS 8

struct assigned {
	unsigned integers;
	unsigned vectors;
	unsigned stack_words;
};

static unsigned vector_words(unsigned type)
{
	if (type == CATALOG_C64)
		return 2;
	return type == CATALOG_F32 || type == CATALOG_F64 || type == CATALOG_C32;
}

static uint16_t take(unsigned *used, unsigned words, size_t first_offset)
{
	*used += words;
	return (uint16_t)(first_offset + (*used - words) * sizeof(uint64_t));
}

/* A struct travels in registers only if it is small and all of it fits. */
static uint16_t assign_integers(struct assigned *used, unsigned words)
{
	if (words <= 2 && used->integers + words <= INTEGER_REGISTERS)
		return take(&used->integers, words, offsetof(struct saved_call, integer));
	return take(&used->stack_words, words, offsetof(struct saved_call, stack));
}

static uint16_t assign_vectors(struct assigned *used, unsigned words)
{
	if (used->vectors + words <= VECTOR_REGISTERS)
		return take(&used->vectors, words, offsetof(struct saved_call, vector));
	return take(&used->stack_words, words, offsetof(struct saved_call, stack));
}

static uint16_t assign(struct assigned *used, const struct catalog_arg *arg)
{
	if (arg->passing == CATALOG_DERIVED)
		return 0;
	if (arg->passing == CATALOG_BY_VALUE && vector_words(arg->type))
		return assign_vectors(used, vector_words(arg->type));
	return assign_integers(used, arg->struct_size ? (arg->struct_size + 7U) / 8 : 1);
}

void argument_layout_find(const struct catalog_function *function, bool result_by_pointer,
			  struct argument_layout *layout)
{
	const struct catalog_arg *args = catalog_args_of(function);
	bool fortran = function->abi == CATALOG_ABI_FORTRAN;
	struct assigned used = {0};

	if (result_by_pointer)
		layout->result_offset = assign_integers(&used, 1);
	else if (vector_words(function->result_type))
		layout->result_offset = offsetof(struct saved_call, result_vector);
	else
		layout->result_offset = offsetof(struct saved_call, result_integer);

	for (unsigned i = 0; i < function->arg_count; i++)
		layout->offsets[i] = assign(&used, &args[i]);
	for (unsigned i = 0; i < function->arg_count; i++) {
		bool has_length = args[i].type == CATALOG_CHAR || args[i].type == CATALOG_STRING;
		layout->length_offsets[i] = fortran && has_length ? assign_integers(&used, 1) : 0;
	}
	/* If the library has a hidden result after all, its last argument must still arrive. */
	if (fortran && !result_by_pointer && catalog_type_is_complex(function->result_type))
		assign_integers(&used, 1);

	bool variadic = function->flags & CATALOG_VARIADIC;
	layout->stack_words = (uint8_t)(used.stack_words + (variadic ? VARIADIC_STACK_WORDS : 0));
	layout->vector_words = variadic ? VECTOR_REGISTERS : (uint8_t)used.vectors;
}
