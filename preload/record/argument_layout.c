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

static uint16_t assign_integer(struct assigned *used)
{
	if (used->integers < INTEGER_REGISTERS)
		return take(&used->integers, 1, offsetof(struct saved_call, integer));
	return take(&used->stack_words, 1, offsetof(struct saved_call, stack));
}

static uint16_t assign_vectors(struct assigned *used, unsigned words)
{
	if (used->vectors + words <= VECTOR_REGISTERS)
		return take(&used->vectors, words, offsetof(struct saved_call, vector));
	return take(&used->stack_words, words, offsetof(struct saved_call, stack));
}

void argument_layout_find(const struct catalog_function *function, bool result_by_pointer,
			  struct argument_layout *layout)
{
	const struct catalog_arg *args = catalog_args_of(function);
	bool fortran = function->abi == CATALOG_ABI_FORTRAN;
	struct assigned used = {0};

	if (result_by_pointer)
		layout->result_offset = assign_integer(&used);
	else if (vector_words(function->result_type))
		layout->result_offset = offsetof(struct saved_call, result_vector);
	else
		layout->result_offset = offsetof(struct saved_call, result_integer);

	for (unsigned i = 0; i < function->arg_count; i++) {
		unsigned words =
			args[i].passing == CATALOG_BY_VALUE ? vector_words(args[i].type) : 0;
		layout->offsets[i] = words ? assign_vectors(&used, words) : assign_integer(&used);
	}
	for (unsigned i = 0; i < function->arg_count; i++) {
		bool has_length = args[i].type == CATALOG_CHAR || args[i].type == CATALOG_STRING;
		layout->length_offsets[i] = fortran && has_length ? assign_integer(&used) : 0;
	}
	/* If the library has a hidden result after all, its last argument must still arrive. */
	if (fortran && !result_by_pointer && catalog_type_is_complex(function->result_type))
		assign_integer(&used);

	bool variadic = function->flags & CATALOG_VARIADIC;
	layout->stack_words = (uint8_t)(used.stack_words + (variadic ? VARIADIC_STACK_WORDS : 0));
	layout->integers_only = used.vectors == 0 && !variadic;
}
