#include "source/code_ranges.h"

#include "common/base/allocate.h"

#include <stdlib.h>

struct ordered_range {
	struct code_range range;
	size_t position;
	const struct ordered_range *outer; /* the nearest before it that ends later, or NULL */
};

void code_ranges_add(struct code_ranges *ranges, struct code_range range)
{
	struct ordered_range added = {range, ranges->count, NULL};
	if (range.start < range.end)
		APPEND(ranges->each, ranges->count, added);
}

static int innermost_last(const void *left, const void *right)
{
	const struct ordered_range *a = left;
	const struct ordered_range *b = right;
	if (a->range.start != b->range.start)
		return a->range.start < b->range.start ? -1 : 1;
	if (a->range.end != b->range.end)
		return a->range.end > b->range.end ? -1 : 1;
	if (a->range.rank != b->range.rank)
		return a->range.rank < b->range.rank ? -1 : 1;
	return (a->position < b->position) - (a->position > b->position);
}

static void sort(struct code_ranges *ranges)
{
	qsort(ranges->each, ranges->count, sizeof *ranges->each, innermost_last);
	const struct ordered_range *outer = NULL;
	for (size_t i = 0; i < ranges->count; i++) {
		while (outer && outer->range.end <= ranges->each[i].range.end)
			outer = outer->outer;
		ranges->each[i].outer = outer;
		outer = &ranges->each[i];
	}
	ranges->sorted_count = ranges->count;
}

const void *code_ranges_find(struct code_ranges *ranges, uint64_t address)
{
	if (ranges->sorted_count != ranges->count)
		sort(ranges);
	size_t low = 0;
	for (size_t high = ranges->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (ranges->each[middle].range.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	const struct ordered_range *found = low > 0 ? &ranges->each[low - 1] : NULL;
	while (found && found->range.end <= address)
		found = found->outer;
	return found ? found->range.item : NULL;
}
