#include "record/argument_layout.h"

#include "arch/machine.h"

/* Nothing tells how many arguments a variadic call has. Those in the catalog report an error with
 * a format and one or two values. */
#define VARIADIC_STACK_WORDS 8
#define MOST_WORDS_IN_REGISTERS 2

struct assigned {
	unsigned integers;
	unsigned vectors;
	unsigned stack_words;
};

static unsigned words_of(unsigned size)
{
	return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static unsigned vector_registers_of(unsigned type)
{
	if (type == CATALOG_C64 || (type == CATALOG_C32 && EACH_PART_TAKES_A_REGISTER))
		return 2;
	return type == CATALOG_F32 || type == CATALOG_F64 || type == CATALOG_C32;
}

static uint16_t take(unsigned *used, unsigned count, size_t first_offset, size_t slot_size)
{
	*used += count;
	return (uint16_t)(first_offset + (*used - count) * slot_size);
}

static uint16_t take_stack(struct assigned *used, unsigned words)
{
	return take(&used->stack_words, words, offsetof(struct saved_call, stack),
		    sizeof(uint64_t));
}

/* A struct travels in registers only if it is small and all of it fits. */
static uint16_t assign_integers(struct assigned *used, unsigned words)
{
	if (words <= MOST_WORDS_IN_REGISTERS && used->integers + words <= INTEGER_REGISTERS)
		return take(&used->integers, words, offsetof(struct saved_call, integer),
			    sizeof(uint64_t));
	if (SPILLING_CLOSES_THE_REGISTERS)
		used->integers = INTEGER_REGISTERS;
	return take_stack(used, words);
}

static uint16_t assign_vectors(struct assigned *used, unsigned type)
{
	unsigned registers = vector_registers_of(type);
	if (used->vectors + registers <= VECTOR_REGISTERS)
		return take(&used->vectors, registers, offsetof(struct saved_call, vector),
			    VECTOR_SLOT_SIZE);
	if (SPILLING_CLOSES_THE_REGISTERS)
		used->vectors = VECTOR_REGISTERS;
	return take_stack(used, type == CATALOG_C64 ? 2 : 1);
}

bool argument_is_copied_struct(const struct catalog_arg *arg)
{
	return LARGE_STRUCTS_GO_BY_ADDRESS && words_of(arg->struct_size) > MOST_WORDS_IN_REGISTERS;
}

uint8_t argument_part_distance(uint16_t offset, uint8_t part_size)
{
	bool in_vectors = offset - offsetof(struct saved_call, vector) <
				  (size_t)VECTOR_REGISTERS * VECTOR_SLOT_SIZE ||
			  offset == offsetof(struct saved_call, result_vector);
	return EACH_PART_TAKES_A_REGISTER && in_vectors ? VECTOR_SLOT_SIZE : part_size;
}

static uint16_t assign(struct assigned *used, const struct catalog_arg *arg)
{
	if (arg->passing == CATALOG_DERIVED)
		return 0;
	if (arg->passing == CATALOG_BY_VALUE && vector_registers_of(arg->type))
		return assign_vectors(used, arg->type);
	bool is_one_word = arg->struct_size == 0 || argument_is_copied_struct(arg);
	return assign_integers(used, is_one_word ? 1 : words_of(arg->struct_size));
}

void argument_layout_find(const struct catalog_function *function, bool result_by_pointer,
			  struct argument_layout *layout)
{
	const struct catalog_arg *args = catalog_args_of(function);
	bool fortran = function->abi == CATALOG_ABI_FORTRAN;
	struct assigned used = {0};

	if (result_by_pointer)
		layout->result_offset = assign_integers(&used, 1);
	else if (vector_registers_of(function->result_type))
		layout->result_offset = offsetof(struct saved_call, result_vector);
	else
		layout->result_offset = offsetof(struct saved_call, result_integer);

	for (unsigned i = 0; i < function->arg_count; i++)
		layout->offsets[i] = assign(&used, &args[i]);
	for (unsigned i = 0; i < function->arg_count; i++) {
		bool has_length = args[i].type == CATALOG_CHAR || args[i].type == CATALOG_STRING;
		layout->length_offsets[i] = fortran && has_length ? assign_integers(&used, 1) : 0;
	}
	/* Some libraries return a complex result through a hidden first argument, which shifts the
	 * others along. Forward one more word in case this is such a library. */
	if (fortran && !result_by_pointer && catalog_type_is_complex(function->result_type))
		assign_integers(&used, 1);

	bool variadic = function->flags & CATALOG_VARIADIC;
	layout->stack_words = (uint8_t)(used.stack_words + (variadic ? VARIADIC_STACK_WORDS : 0));
	layout->vector_words = variadic ? VECTOR_REGISTERS : (uint8_t)used.vectors;
}
