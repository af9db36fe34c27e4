#include "hook/own_addresses.h"

#include "arch/machine.h"

#include <string.h>

#ifdef __x86_64__

/* Looks for `lea address(%rip), %register`. */
static void count_in_code(const uint8_t *code, size_t size, address_counter *count, void *context)
{
	const size_t length = 7;
	const uint8_t *end = code + size;
	for (const uint8_t *at = code; (size_t)(end - at) >= length; at++) {
		const uint8_t *opcode = memchr(at + 1, 0x8d, (size_t)(end - at) - length + 1);
		if (!opcode)
			return;
		at = opcode - 1;
		int32_t displacement;
		memcpy(&displacement, at + 3, sizeof displacement);
		if ((at[0] & 0xfb) == 0x48 && (at[2] & 0xc7) == 0x05)
			count(context, (uintptr_t)at + length + (uintptr_t)(intptr_t)displacement,
			      1);
	}
}

#else

/* Looks for `adr`, and for an `add` to a register that an earlier `adrp` loaded. */
static void count_in_code(const uint8_t *code, size_t size, address_counter *count, void *context)
{
	uintptr_t pages[32] = {0};
	for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t)) {
		uint32_t word;
		memcpy(&word, code + at, sizeof word);
		uintptr_t here = (uintptr_t)code + at;
		uintptr_t offset = (uintptr_t)((int32_t)(word << 8) >> 13) << 2 | (word >> 29 & 3);
		if ((word & 0x9f000000) == 0x10000000)
			count(context, here + offset, 1);
		else if ((word & 0x9f000000) == 0x90000000)
			pages[word & 31] = (here & ~(uintptr_t)0xfff) + (offset << 12);
		else if ((word & 0xffc00000) == 0x91000000 && (word >> 5 & 31) != 31)
			count(context, pages[word >> 5 & 31] + (word >> 10 & 0xfff), 1);
	}
}

#endif

static uintptr_t word_at(uintptr_t address)
{
	uintptr_t word;
	memcpy(&word, pointer_at(address), sizeof word);
	return word;
}

/* Reading the data itself covers every encoding of relative relocations. */
static void count_in_data(uintptr_t start, size_t size, address_counter *count, void *context)
{
	for (uintptr_t at = start + -start % sizeof at; at + sizeof at <= start + size;
	     at += sizeof at)
		count(context, word_at(at), 1);
}

static void discount_slots(const struct elf_object *object, const struct elf_relocations *table,
			   address_counter *count, void *context)
{
	for (const Elf64_Rela *relocation = table->first; relocation < table->end; relocation++) {
		unsigned type = ELF64_R_TYPE(relocation->r_info);
		if (type == RELOCATION_JUMP_SLOT || type == RELOCATION_GLOB_DAT ||
		    type == RELOCATION_ADDRESS)
			count(context, word_at(object->base + relocation->r_offset), -1);
	}
}

void own_addresses_count(const struct elf_object *object, address_counter *count, void *context)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t start = object->base + segment->p_vaddr;
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
			continue;
		if (segment->p_flags & PF_X)
			count_in_code(pointer_at(start), segment->p_filesz, count, context);
		if (segment->p_flags & PF_W)
			count_in_data(start, segment->p_filesz, count, context);
	}
	discount_slots(object, &object->data_relocations, count, context);
	discount_slots(object, &object->plt_relocations, count, context);
}
