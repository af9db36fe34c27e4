#include "hook/patching/prologue.h"

#include "hook/patching/decode.h"

#include <string.h>

#define SHORT_JUMP_REACH 128

enum {
	NEAR_JUMP = 0xe9,
	SHORT_JUMP = 0xeb,
	ESCAPE = 0x0f,
	NEAR_BRANCH = 0x80, /* after the escape; the low four bits are the condition */
	SHORT_BRANCH = 0x70,
	LOOP = 0xe0, /* and the three after it */
	BREAKPOINT = 0xcc,
	RIP_RELATIVE_JUMP = 0x25, /* as the ModRM of opcode ff */
};

static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};

struct output {
	uint8_t *bytes;
	size_t size;
	uintptr_t address;
	bool failed;
};

static void put(struct output *out, const void *bytes, size_t size)
{
	out->failed |= size > MOVED_PROLOGUE_SIZE - out->size;
	if (out->failed)
		return;
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

static bool store_distance(uint8_t *field, uintptr_t from, uintptr_t to)
{
	int32_t distance = (int32_t)(to - from);
	memcpy(field, &distance, sizeof distance);
	return from + (uintptr_t)distance == to;
}

/* Puts an instruction whose 32-bit distance, at `distance_at`, is to lead to `target`. */
static void put_relative(struct output *out, uint8_t *bytes, size_t size, size_t distance_at,
			 uintptr_t target)
{
	out->failed |=
		!store_distance(bytes + distance_at, out->address + out->size + size, target);
	put(out, bytes, size);
}

static void put_jump(struct output *out, uintptr_t target)
{
	put_relative(out, (uint8_t[JUMP_SIZE]){NEAR_JUMP}, JUMP_SIZE, 1, target);
}

/* The callee must return into the function itself, since only that has unwinding tables. */
static void put_return_address(struct output *out, uint64_t address)
{
	uint8_t code[] = {
		0x68, 0,    0,	  0,	0,	    /* push $low */
		0xc7, 0x44, 0x24, 0x04, 0, 0, 0, 0, /* movl $high, 4(%rsp) */
	};
	memcpy(code + 1, &(uint32_t){(uint32_t)address}, sizeof(uint32_t));
	memcpy(code + 9, &(uint32_t){(uint32_t)(address >> 32)}, sizeof(uint32_t));
	put(out, code, sizeof code);
}

/* `end` is the address after the instruction, in its old place. */
static void move_instruction(struct output *out, const uint8_t *bytes,
			     const struct instruction *instruction, uintptr_t end)
{
	uintptr_t target = end + (uintptr_t)instruction->distance;
	size_t distance_at = instruction->distance_at;
	uint8_t copy[LONGEST_INSTRUCTION];
	memcpy(copy, bytes, instruction->length);
	if (instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL)
		put_return_address(out, end);

	if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_CALL) {
		put_jump(out, target);
	} else if (instruction->flow == FLOW_BRANCH) {
		uint8_t branch[6] = {ESCAPE, NEAR_BRANCH | (bytes[distance_at - 1] & 0x0f)};
		put_relative(out, branch, sizeof branch, 2, target);
	} else if (distance_at) {
		if (instruction->flow == FLOW_INDIRECT_CALL)
			copy[distance_at - 1] = RIP_RELATIVE_JUMP;
		put_relative(out, copy, instruction->length, distance_at, target);
	} else {
		out->failed |= instruction->flow == FLOW_INDIRECT_CALL;
		put(out, copy, instruction->length);
	}
}

static bool may_be_short_jump(uint8_t opcode)
{
	return opcode == SHORT_JUMP || (opcode & 0xf0) == SHORT_BRANCH || (opcode & 0xfc) == LOOP;
}

/* Decodes as far as a short jump could reach back from. After an instruction that is not on the
 * decoder's list, any byte may be an opcode. */
static bool has_short_jump_below(const struct function_code *function, size_t limit)
{
	size_t end = limit + SHORT_JUMP_REACH;
	size_t at = 0;
	struct instruction instruction;
	while (at < end && at < function->size &&
	       decode_instruction(function->bytes + at, function->size - at, &instruction)) {
		at += instruction.length;
		if ((instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH) &&
		    at + (size_t)instruction.distance < limit)
			return true;
	}
	for (; at < end && at + 2 <= function->size; at++)
		if (may_be_short_jump(function->bytes[at]) &&
		    at + 2 + (size_t)(int8_t)function->bytes[at + 1] < limit)
			return true;
	return false;
}

/* This needs no decoding, since four bytes are hardly ever the right distance by chance. */
static bool has_near_jump_below(const struct function_code *function, size_t limit)
{
	const uint8_t *bytes = function->bytes;
	for (size_t at = 1; at + JUMP_SIZE <= function->size; at++) {
		int32_t distance;
		memcpy(&distance, bytes + at + 1, sizeof distance);
		if (at + JUMP_SIZE + (size_t)distance < limit &&
		    (bytes[at] == NEAR_JUMP ||
		     (bytes[at - 1] == ESCAPE && (bytes[at] & 0xf0) == NEAR_BRANCH)))
			return true;
	}
	return false;
}

bool prologue_move(const struct function_code *function, uintptr_t destination,
		   bool has_shadow_stack, struct moved_prologue *moved)
{
	struct output out = {moved->code, 0, destination, false};
	memset(moved->code, BREAKPOINT, sizeof moved->code);
	put(&out, endbr64, sizeof endbr64);
	bool is_marked = function->size >= sizeof endbr64 &&
			 memcmp(function->bytes, endbr64, sizeof endbr64) == 0;
	moved->jump_at = is_marked ? sizeof endbr64 : 0;

	size_t at = moved->jump_at;
	bool goes_on = true;
	while (at < moved->jump_at + (size_t)JUMP_SIZE) {
		struct instruction instruction;
		if (!goes_on ||
		    !decode_instruction(function->bytes + at, function->size - at, &instruction) ||
		    (has_shadow_stack &&
		     (instruction.flow == FLOW_CALL || instruction.flow == FLOW_INDIRECT_CALL)))
			return false;
		move_instruction(&out, function->bytes + at, &instruction,
				 function->address + at + instruction.length);
		at += instruction.length;
		goes_on = instruction.flow == FLOW_NEXT || instruction.flow == FLOW_BRANCH;
	}
	if (goes_on)
		put_jump(&out, function->address + at);
	/* A loop that goes back to the entry would count as a call, and one that goes back to just
	 * after it would land inside our jump. */
	return !out.failed && !has_short_jump_below(function, at) &&
	       !has_near_jump_below(function, at);
}

bool encode_jump(uint8_t jump[JUMP_SIZE], uintptr_t from, uintptr_t to)
{
	jump[0] = NEAR_JUMP;
	return store_distance(jump + 1, from + JUMP_SIZE, to);
}
