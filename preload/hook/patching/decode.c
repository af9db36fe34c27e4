#include "hook/patching/decode.h"

#include <string.h>
#include <sys/param.h>

/* The maps below have a letter for each opcode, which says what follows it:
 *
 * .  not allowed             -  nothing                 r  nothing, and it returns
 * m  ModRM                   b  an 8-bit immediate      z  a 16- or 32-bit immediate
 * B  ModRM, then as b        Z  ModRM, then as z        v  as z, or 64 bits with REX.W
 * g  depends on ModRM        c  a call's 32-bit distance
 * j  a jump's 8-bit distance, and J its 32-bit one; k and K are the same for a conditional jump */
static const char one_byte_map[] = "mmmmbz..mmmmbz.."
				   "mmmmbz..mmmmbz.."
				   "mmmmbz..mmmmbz.."
				   "mmmmbz..mmmmbz.."
				   "................"
				   "----------------"
				   "...m....zZbB...."
				   "kkkkkkkkkkkkkkkk"
				   "BZ.Bmmmmmmmm.m.."
				   "----------......"
				   "....----bz------"
				   "bbbbbbbbvvvvvvvv"
				   "BB.r..gg.-......"
				   "mmmm....mmmmmmmm"
				   "........cJ.j...."
				   "......gg......gg";

/* After 0f. */
static const char two_byte_map[] = "................"
				   "mmmmmmmmm.....mm"
				   "........mmmmmmmm"
				   "................"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "BBBBmmm-....mmmm"
				   "KKKKKKKKKKKKKKKK"
				   "mmmmmmmmmmmmmmmm"
				   "...m.......m..mm"
				   "...m..mmm.Bmmmmm"
				   "..B.BBB.--------"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmmm"
				   "mmmmmmmmmmmmmmm.";

enum {
	OPERAND_SIZE_PREFIX = 0x66,
	ESCAPE = 0x0f,
	VEX_2 = 0xc5,
	VEX_3 = 0xc4,
	EVEX = 0x62,
	MOST_PREFIXES = 4,
};

struct cursor {
	/* Padded with zeros, so that the length need be checked only at the end. */
	uint8_t bytes[2 * LONGEST_INSTRUCTION];
	unsigned at;
	bool is_16_bit;
	bool is_64_bit;
};

static void read_prefixes(struct cursor *cursor)
{
	static const uint8_t allowed[] = {OPERAND_SIZE_PREFIX, 0xf2, 0xf3, 0x2e, 0x3e, 0x64};

	while (cursor->at < MOST_PREFIXES &&
	       memchr(allowed, cursor->bytes[cursor->at], sizeof allowed))
		cursor->is_16_bit |= cursor->bytes[cursor->at++] == OPERAND_SIZE_PREFIX;
	if ((cursor->bytes[cursor->at] & 0xf0) == 0x40)
		cursor->is_64_bit = cursor->bytes[cursor->at++] & 8;
}

/* Maps 1, 2 and 3 are those after 0f, 0f 38 and 0f 3a. */
static int form_in_map(struct cursor *cursor, unsigned map)
{
	uint8_t opcode = cursor->bytes[cursor->at++];
	return map == 1 ? two_byte_map[opcode] : map == 2 ? 'm' : map == 3 ? 'B' : '.';
}

static int form_of_vector(struct cursor *cursor, unsigned map, unsigned prefix_bytes)
{
	cursor->at += prefix_bytes;
	int form = form_in_map(cursor, map);
	return form == 'K' ? '.' : form;
}

/* These opcodes go on in the middle field of ModRM. */
static int form_in_group(uint8_t opcode, unsigned field, struct instruction *instruction)
{
	if (opcode == 0xff && (field == 2 || field == 4))
		instruction->flow = field == 2 ? FLOW_INDIRECT_CALL : FLOW_AWAY;
	const char *forms = opcode == 0xc6   ? "B......."
			    : opcode == 0xc7 ? "Z......."
			    : opcode == 0xf6 ? "B.mmmmmm"
			    : opcode == 0xf7 ? "Z.mmmmmm"
			    : opcode == 0xfe ? "mm......"
					     : "mmm.m.m.";
	return forms[field];
}

static int read_opcode(struct cursor *cursor, struct instruction *instruction)
{
	uint8_t opcode = cursor->bytes[cursor->at++];
	uint8_t next = cursor->bytes[cursor->at];
	switch (opcode) {
	case ESCAPE:
		cursor->at += next == 0x38 || next == 0x3a;
		return form_in_map(cursor, next == 0x38 ? 2 : next == 0x3a ? 3 : 1);
	case VEX_2:
		return form_of_vector(cursor, 1, 1);
	case VEX_3:
		return form_of_vector(cursor, next & 0x1f, 2);
	case EVEX:
		return form_of_vector(cursor, next & 0x0f, 3);
	default:
		return one_byte_map[opcode] == 'g'
			       ? form_in_group(opcode, next >> 3 & 7, instruction)
			       : one_byte_map[opcode];
	}
}

static void read_distance(struct cursor *cursor, unsigned size, struct instruction *instruction)
{
	const uint8_t *bytes = cursor->bytes + cursor->at;
	instruction->distance_at = (uint8_t)cursor->at;
	if (size == 1)
		instruction->distance = *bytes < 0x80 ? *bytes : *bytes - 0x100;
	else
		memcpy(&instruction->distance, bytes, sizeof instruction->distance);
	cursor->at += size;
}

static void read_modrm(struct cursor *cursor, struct instruction *instruction)
{
	unsigned mode = cursor->bytes[cursor->at] >> 6;
	unsigned base = cursor->bytes[cursor->at++] & 7;
	if (mode == 0 && base == 5) {
		read_distance(cursor, 4, instruction);
		return;
	}
	if (mode != 3 && base == 4)
		base = cursor->bytes[cursor->at++] & 7;
	cursor->at += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
}

bool decode_instruction(const uint8_t *code, size_t size, struct instruction *instruction)
{
	struct cursor cursor = {0};
	size = MIN(size, LONGEST_INSTRUCTION);
	memcpy(cursor.bytes, code, size);
	*instruction = (struct instruction){.flow = FLOW_NEXT};
	read_prefixes(&cursor);
	int form = read_opcode(&cursor, instruction);
	if (form == 'm' || form == 'B' || form == 'Z')
		read_modrm(&cursor, instruction);
	unsigned word = cursor.is_16_bit && !cursor.is_64_bit ? 2 : 4;
	switch (form) {
	case '.':
		return false;
	case 'b':
	case 'B':
		cursor.at++;
		break;
	case 'z':
	case 'Z':
		cursor.at += word;
		break;
	case 'v':
		cursor.at += cursor.is_64_bit ? 8 : word;
		break;
	case 'r':
		instruction->flow = FLOW_AWAY;
		break;
	case 'c':
		instruction->flow = FLOW_CALL;
		read_distance(&cursor, 4, instruction);
		break;
	case 'j':
	case 'J':
		instruction->flow = FLOW_JUMP;
		read_distance(&cursor, form == 'j' ? 1 : 4, instruction);
		break;
	case 'k':
	case 'K':
		instruction->flow = FLOW_BRANCH;
		read_distance(&cursor, form == 'k' ? 1 : 4, instruction);
		break;
	default:
		break;
	}
	instruction->length = (uint8_t)cursor.at;
	/* Intel and AMD disagree on what the operand size prefix does to a jump. */
	return cursor.at <= size && !(cursor.is_16_bit && instruction->flow != FLOW_NEXT);
}
