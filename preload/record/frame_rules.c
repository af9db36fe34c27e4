#include "record/frame_rules.h"

#include "common/format/trace_encoding.h"
#include "record/load_args.h"

#include <string.h>

/* DWARF's numbers for the registers. Frames are not followed on aarch64, where return addresses may
 * be signed. */
#define FRAME_POINTER 6
#define STACK_POINTER 7
#define RETURN_ADDRESS 16

#define MOST_REMEMBERED 4
#define OPERAND_MASK 0x3f
#define SLOT_SIZE 8
/* A description's length, the way to its common part, and its function's start and size. */
#define DESCRIPTION_HEAD 16

enum instruction {
	NOP = 0x00,
	ADVANCE_1 = 0x02,
	ADVANCE_2 = 0x03,
	ADVANCE_4 = 0x04,
	REMEMBER_STATE = 0x0a,
	RESTORE_STATE = 0x0b,
	DEFINE_TOP = 0x0c,
	DEFINE_TOP_REGISTER = 0x0d,
	DEFINE_TOP_OFFSET = 0x0e,
	ARGUMENTS_SIZE = 0x2e,
	/* These hold an operand in their low bits. */
	ADVANCE = 0x40,
	SAVE = 0x80,
	RESTORE = 0xc0,
};

struct machine {
	struct byte_reader in;
	uintptr_t position;
	struct frame_rule rule;
	struct frame_rule remembered[MOST_REMEMBERED];
	unsigned remembered_count;
};

static uint32_t take_bytes(struct byte_reader *in, unsigned count)
{
	uint32_t value = 0;
	for (unsigned i = 0; i < count && in->next < in->end; i++)
		value |= (uint32_t)*in->next++ << 8 * i;
	return value;
}

static void set_place(struct frame_rule *rule, unsigned number, uint64_t slots)
{
	if (number == FRAME_POINTER)
		rule->frame_pointer = (int32_t)(-slots * SLOT_SIZE);
	if (number == RETURN_ADDRESS)
		rule->return_address = (int32_t)(-slots * SLOT_SIZE);
}

/* Gives false for an instruction that it does not know. */
static bool step(struct machine *machine)
{
	struct byte_reader *in = &machine->in;
	struct frame_rule *rule = &machine->rule;
	unsigned byte = take_bytes(in, 1);
	switch (byte > OPERAND_MASK ? byte & ~OPERAND_MASK : byte) {
	case NOP:
		return true;
	case ADVANCE:
		machine->position += byte & OPERAND_MASK;
		return true;
	case ADVANCE_1:
	case ADVANCE_2:
	case ADVANCE_4:
		machine->position += take_bytes(in, 1U << (byte - ADVANCE_1));
		return true;
	case SAVE:
		set_place(rule, byte & OPERAND_MASK, varint_get(in));
		return true;
	case RESTORE:
		set_place(rule, byte & OPERAND_MASK, 0);
		return true;
	case REMEMBER_STATE:
		if (machine->remembered_count == MOST_REMEMBERED)
			return false;
		machine->remembered[machine->remembered_count++] = *rule;
		return true;
	case RESTORE_STATE:
		if (machine->remembered_count == 0)
			return false;
		*rule = machine->remembered[--machine->remembered_count];
		return true;
	case DEFINE_TOP:
	case DEFINE_TOP_REGISTER: {
		uint64_t number = varint_get(in);
		rule->uses_frame_pointer = number == FRAME_POINTER;
		if (byte == DEFINE_TOP)
			rule->top = (int32_t)varint_get(in);
		return number == FRAME_POINTER || number == STACK_POINTER;
	}
	case DEFINE_TOP_OFFSET:
		rule->top = (int32_t)varint_get(in);
		return true;
	case ARGUMENTS_SIZE:
		varint_get(in);
		return true;
	default:
		return false;
	}
}

/* Both kinds of entry have a counted block of further data before their instructions. */
static bool run(struct machine *machine, const uint8_t *entry, size_t head, uintptr_t offset)
{
	const uint8_t *end = entry + sizeof(uint32_t) + READ_AS(uint32_t, entry);
	if (entry + head >= end || entry[head] >= end - (entry + head))
		return false;
	machine->in = (struct byte_reader){.next = entry + head + 1 + entry[head], .end = end};
	while (machine->in.next < end && machine->position <= offset)
		if (!step(machine))
			return false;
	return !machine->in.overrun;
}

struct frame_rule frame_rule_at(const uint8_t *description, uintptr_t offset)
{
	/* Code is counted in bytes and data in words of -8, and register 16 is the return address.
	 */
	static const uint8_t usual_units[] = {1, 0x78, RETURN_ADDRESS};
	const size_t augmentation = 9;

	if (!description || offset >= READ_AS(uint32_t, description + DESCRIPTION_HEAD - 4))
		return (struct frame_rule){0};
	const uint8_t *common = description + 4 - READ_AS(uint32_t, description + 4);
	size_t units = augmentation + strlen((const char *)common + augmentation) + 1;
	struct machine machine = {0};
	bool is_read = common[augmentation] == 'z' &&
		       memcmp(common + units, usual_units, sizeof usual_units) == 0 &&
		       run(&machine, common, units + sizeof usual_units, offset) &&
		       run(&machine, description, DESCRIPTION_HEAD, offset);
	return is_read ? machine.rule : (struct frame_rule){0};
}
