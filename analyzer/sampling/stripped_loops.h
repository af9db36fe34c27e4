/* Finding the catalog's `fallback` loops in a file that has lost their names. */
#ifndef DIAGTRACE_SAMPLING_STRIPPED_LOOPS_H
#define DIAGTRACE_SAMPLING_STRIPPED_LOOPS_H

#include "common/catalog/libraries.h"
#include "sampling/elf_file.h"

#include <stddef.h>

/* The ranges of addresses in which such loops lie. */
struct stripped_loops {
	struct loop_range {
		uint64_t start;
		uint64_t end;
		const struct fallback *fallback;
	} * ranges; /* the caller frees them */
	size_t count;
};

struct stripped_loops stripped_loops_of(const struct elf_file *file, const char *path);

bool is_in_stripped_loop(const struct stripped_loops *loops, const struct elf_file *file,
			 uint64_t offset);

#endif
