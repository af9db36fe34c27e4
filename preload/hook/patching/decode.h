/* Decodes as much of an x86-64 instruction as is needed to move it. Only the opcodes on an
 * allow-list are decoded. */
#ifndef DIAGTRACE_HOOK_PATCHING_DECODE_H
#define DIAGTRACE_HOOK_PATCHING_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LONGEST_INSTRUCTION 15

enum flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_BRANCH, /* a conditional jump */
	FLOW_CALL,
	FLOW_INDIRECT_CALL,
	FLOW_AWAY, /* a return or an indirect jump */
};

struct instruction {
	enum flow flow;
	uint8_t length;
	/* Where it holds a distance from its own end: a jump's, or a RIP-relative operand's. 0 if
	 * it has none. */
	uint8_t distance_at;
	int32_t distance;
};

/* Gives false if the instruction is not on the list, or is longer than `size`. */
bool decode_instruction(const uint8_t *code, size_t size, struct instruction *instruction);

#endif
