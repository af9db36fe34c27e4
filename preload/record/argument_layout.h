/* Where the calling convention puts each argument and the result, as offsets in a saved call. */
#ifndef DIAGTRACE_RECORD_ARGUMENT_LAYOUT_H
#define DIAGTRACE_RECORD_ARGUMENT_LAYOUT_H

#include "common/catalog/catalog.h"

struct argument_layout {
	uint16_t offsets[CATALOG_MAX_ARGS];
	uint16_t length_offsets[CATALOG_MAX_ARGS]; /* of Fortran's hidden lengths, else 0 */
	uint16_t result_offset;			   /* of the result, or of the pointer to it */
	uint8_t stack_words;
	/* the vector registers in use; all of them, for a variadic function */
	uint8_t vector_words;
};

void argument_layout_find(const struct catalog_function *function, bool result_by_pointer,
			  struct argument_layout *layout);

/* Whether the argument's place holds the address of a copy, and not the struct itself. */
bool argument_is_copied_struct(const struct catalog_arg *arg);

/* How far the imaginary part lies from the real one, for the argument or result at `offset`. */
uint8_t argument_part_distance(uint16_t offset, uint8_t part_size);

#endif
