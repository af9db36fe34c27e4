/* Moves the first instructions of an x86-64 function elsewhere, to make room for a jump. */
#ifndef DIAGTRACE_HOOK_PATCHING_PROLOGUE_H
#define DIAGTRACE_HOOK_PATCHING_PROLOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JUMP_SIZE 5
#define MOVED_PROLOGUE_SIZE 48

struct function_code {
	const uint8_t *bytes;
	size_t size;
	uintptr_t address;
};

struct moved_prologue {
	/* Calling this has the effect of calling the function as it was. */
	uint8_t code[MOVED_PROLOGUE_SIZE];
	uint8_t jump_at; /* where in the function the jump may be written */
};

/* Gives false if that cannot be done safely. `destination` is the address that the code will have.
 * A call is moved as a push and a jump, which a shadow stack does not allow. */
bool prologue_move(const struct function_code *function, uintptr_t destination,
		   bool has_shadow_stack, struct moved_prologue *moved);

/* Encodes a jump that will be at `from`. Gives false if `to` is out of its reach. */
bool encode_jump(uint8_t jump[JUMP_SIZE], uintptr_t from, uintptr_t to);

#endif
