/* Finding which of many ranges of addresses holds one, in logarithmic time. */
#ifndef DIAGTRACE_SOURCE_CODE_RANGES_H
#define DIAGTRACE_SOURCE_CODE_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct code_range {
	uint64_t start;
	uint64_t end;
	uint32_t rank; /* among equal ranges, the highest is found, and then the first added */
	const void *item;
};

/* All zeros is an empty set. */
struct code_ranges {
	struct ordered_range *each;
	size_t count;
	size_t sorted_count;
};

void code_ranges_add(struct code_ranges *ranges, struct code_range range);

/* The item of the innermost range that holds the address, or NULL. Add all the ranges first. */
const void *code_ranges_find(struct code_ranges *ranges, uint64_t address);

#endif
