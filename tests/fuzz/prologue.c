/* The first bytes of a function that is to be patched. Zydis must agree with our decoder, and must
 * find that the moved instructions do the same and lead to the same addresses. */
#include "hook/patching/prologue.h"
#include "hook/patching/decode.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS 0x7f0040000000
#define DESTINATION (ADDRESS - 0x100000)
#define ENDBR64_SIZE 4

#define REQUIRE(condition) require(condition, #condition)

struct decoded {
	ZydisDecodedInstruction instruction;
	enum flow flow;
	uint64_t end;
	uint64_t target; /* 0 unless it has a relative operand */
};

static const uint8_t *input;
static size_t input_size;

static void require(bool holds, const char *condition)
{
	if (holds)
		return;
	fprintf(stderr, "%s does not hold for", condition);
	for (size_t i = 0; i < input_size && i < 24; i++)
		fprintf(stderr, " %02x", input[i]);
	fputc('\n', stderr);
	abort();
}

static enum flow flow_of(const ZydisDecodedInstruction *instruction)
{
	bool is_direct = instruction->raw.imm[0].is_relative;
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return is_direct ? FLOW_JUMP : FLOW_AWAY;
	case ZYDIS_CATEGORY_CALL:
		return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_AWAY;
	default:
		return FLOW_NEXT;
	}
}

static bool zydis_decode(const uint8_t *code, size_t size, uint64_t address, struct decoded *out)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction *found = &out->instruction;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, found)))
		return false;
	out->flow = flow_of(found);
	out->end = address + found->length;
	int64_t distance =
		found->raw.imm[0].is_relative ? found->raw.imm[0].value.s : found->raw.disp.value;
	bool is_rip_relative = (found->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
			       found->raw.modrm.mod == 0 && found->raw.modrm.rm == 5;
	out->target = found->raw.imm[0].is_relative || is_rip_relative
			      ? out->end + (uint64_t)distance
			      : 0;
	return true;
}

/* An invalid instruction raises SIGILL wherever it lies, so its length does not matter. */
static void compare_decoders(const uint8_t *code, size_t size)
{
	struct instruction ours;
	struct decoded theirs;
	if (!decode_instruction(code, size, &ours) || !zydis_decode(code, size, ADDRESS, &theirs))
		return;
	REQUIRE(ours.length == theirs.instruction.length);
	REQUIRE(ours.flow == theirs.flow);
	REQUIRE((ours.distance_at ? theirs.end + (uint64_t)ours.distance : 0) == theirs.target);
}

static struct decoded next_moved(const struct moved_prologue *moved, size_t *at)
{
	struct decoded next;
	REQUIRE(zydis_decode(moved->code + *at, sizeof moved->code - *at, DESTINATION + *at,
			     &next));
	*at += next.instruction.length;
	return next;
}

static void compare_moved(const uint8_t *code, size_t size, const struct moved_prologue *moved)
{
	size_t from = moved->jump_at;
	size_t to = ENDBR64_SIZE;
	struct decoded old = {0};
	while (from < moved->jump_at + (size_t)JUMP_SIZE) {
		if (!zydis_decode(code + from, size - from, ADDRESS + from, &old))
			return;
		bool is_call = old.flow == FLOW_CALL || old.flow == FLOW_INDIRECT_CALL;
		if (is_call) {
			uint32_t low = next_moved(moved, &to).instruction.raw.imm[0].value.u;
			uint64_t high = next_moved(moved, &to).instruction.raw.imm[0].value.u;
			REQUIRE((high << 32 | low) == old.end);
		}
		size_t start = to;
		struct decoded copy = next_moved(moved, &to);
		REQUIRE(copy.instruction.mnemonic ==
			(is_call ? ZYDIS_MNEMONIC_JMP : old.instruction.mnemonic));
		REQUIRE(copy.target == old.target);
		REQUIRE(old.target ||
			memcmp(moved->code + start, code + from, old.instruction.length) == 0);
		from += old.instruction.length;
	}
	if (old.flow == FLOW_NEXT || old.flow == FLOW_BRANCH) {
		struct decoded back = next_moved(moved, &to);
		REQUIRE(back.flow == FLOW_JUMP && back.target == old.end);
	}
	for (size_t at = 0; at < size && zydis_decode(code + at, size - at, ADDRESS + at, &old);
	     at += old.instruction.length)
		REQUIRE((old.flow != FLOW_JUMP && old.flow != FLOW_BRANCH) ||
			old.instruction.mnemonic == ZYDIS_MNEMONIC_XBEGIN ||
			old.target - ADDRESS >= from);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	input = data;
	input_size = size;
	compare_decoders(data, size);
	struct moved_prologue moved;
	if (prologue_move(&(struct function_code){data, size, ADDRESS}, DESTINATION, false, &moved))
		compare_moved(data, size, &moved);
	return 0;
}
