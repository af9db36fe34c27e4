#include "sampling/stripped_loops.h"

#include "common/base/allocate.h"
#include "common/base/words.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The length of an inner loop, in bytes. */
#define REACH 32

/* x86-64's `lea OFFSET(%rip), REGISTER`: a REX.W prefix, the opcode, a ModRM byte and the offset.
 */
#define LEA_SIZE 7
#define LARGEST_DISPATCHER 4096

static bool is_relative_lea(const uint8_t *code)
{
	return (code[0] & 0xfb) == 0x48 && code[1] == 0x8d && (code[2] & 0xc7) == 0x05;
}

/* Adds each function whose address the dispatcher takes. */
static void add_dispatched(struct stripped_loops *loops, const struct elf_file *file,
			   uint64_t dispatcher, const struct fallback *fallback)
{
	uint64_t size = elf_file_end_of_function(file, dispatcher) - dispatcher;
	const uint8_t *code =
		size <= LARGEST_DISPATCHER ? elf_file_bytes(file, dispatcher, size) : NULL;
	for (size_t after = LEA_SIZE; code && after <= size; after++) {
		if (!is_relative_lea(code + after - LEA_SIZE))
			continue;
		int32_t offset;
		memcpy(&offset, code + after - sizeof offset, sizeof offset);
		uint64_t start = dispatcher + after + (uint64_t)offset;
		uint64_t end = elf_file_end_of_function(file, start);
		if (end > 0)
			APPEND(loops->ranges, loops->count,
			       ((struct loop_range){start, end, fallback}));
	}
}

struct stripped_loops stripped_loops_of(const struct elf_file *file, const char *path)
{
	struct stripped_loops loops = {0};
	char name[WORD_SIZE];
	for (const struct fallback *each = catalog_fallbacks; each->name; each++) {
		if (!matches_any_glob(catalog_text(each->objects), basename(path)))
			continue;
		for (const char *list = catalog_text(each->stripped_before);
		     copy_next_word(&list, name);) {
			uint64_t end = elf_file_symbol(file, name);
			uint64_t start = elf_file_end_of_symbol_before(file, end);
			if (start > 0)
				APPEND(loops.ranges, loops.count,
				       ((struct loop_range){start, end, each}));
		}
		for (const char *list = catalog_text(each->dispatchers);
		     copy_next_word(&list, name);)
			add_dispatched(&loops, file, elf_file_symbol(file, name), each);
	}
	return loops;
}

static bool has_code_near(const struct elf_file *file, uint64_t offset, const char *hex)
{
	unsigned char bytes[2 * REACH];
	char text[2 * sizeof bytes + 1];
	if (pread(file->descriptor, bytes, sizeof bytes, (off_t)offset - REACH) != sizeof bytes)
		return false;
	for (size_t i = 0; i < sizeof bytes; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes[i]);
	for (size_t i = 0; i < sizeof bytes; i++)
		if (strncmp(text + 2 * i, hex, strlen(hex)) == 0)
			return true;
	return false;
}

bool is_in_stripped_loop(const struct stripped_loops *loops, const struct elf_file *file,
			 uint64_t offset)
{
	uint64_t address;
	if (loops->count == 0 || !elf_file_address(file, offset, &address))
		return false;
	for (const struct loop_range *range = loops->ranges; range < loops->ranges + loops->count;
	     range++)
		if (address >= range->start && address < range->end)
			return !range->fallback->stripped_code ||
			       has_code_near(file, offset,
					     catalog_text(range->fallback->stripped_code));
	return false;
}
