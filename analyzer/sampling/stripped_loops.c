#include "sampling/stripped_loops.h"

#include "common/base/allocate.h"
#include "common/base/words.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The length of an inner loop, in bytes. */
#define REACH 32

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
				APPEND(loops.gaps, loops.count,
				       ((struct loop_gap){start, end, each}));
		}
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
	for (const struct loop_gap *gap = loops->gaps; gap < loops->gaps + loops->count; gap++)
		if (address >= gap->start && address < gap->end)
			return !gap->fallback->stripped_code ||
			       has_code_near(file, offset,
					     catalog_text(gap->fallback->stripped_code));
	return false;
}
