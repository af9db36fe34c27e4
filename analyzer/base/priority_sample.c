#include "base/priority_sample.h"

#include "common/base/hash.h"

#include <math.h>
#include <stdlib.h>

/* 2^64 over the golden ratio. Its multiples are spread evenly over any run of neighbours. */
#define GOLDEN_STEP 0x9e3779b97f4a7c15U
#define FEWEST_BY_CHANCE 3

/* For a given total cost, the variance is least if the chance of being taken is in proportion to
 * this. */
static double merit_of(const struct sample_item *item)
{
	return item->size / sqrt(item->cost);
}

static int by_id(const struct sample_item *a, const struct sample_item *b)
{
	return (a->id > b->id) - (a->id < b->id);
}

static int by_kind_and_size(const void *left, const void *right)
{
	const struct sample_item *a = left;
	const struct sample_item *b = right;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return a->size != b->size ? (a->size < b->size ? -1 : 1) : by_id(a, b);
}

static int by_priority(const void *left, const void *right)
{
	const struct sample_item *a = left;
	const struct sample_item *b = right;
	return a->priority != b->priority ? (a->priority > b->priority ? -1 : 1) : by_id(a, b);
}

static bool starts_kind(const struct sample_item *items, size_t index)
{
	return index == 0 || items[index].kind != items[index - 1].kind;
}

void sample_order(struct sample_item *items, size_t count, uint64_t seed, size_t most_kinds_first)
{
	if (count == 0)
		return;
	qsort(items, count, sizeof *items, by_kind_and_size);
	size_t kinds = 0;
	for (size_t i = 0; i < count; i++)
		kinds += starts_kind(items, i);
	uint64_t draw = hash_word(hash_word(GOLDEN_STEP, seed), count);
	for (size_t i = 0; i < count; i++, draw += GOLDEN_STEP) {
		double uniform = (double)((draw >> 11) + 1) * 0x1p-53;
		bool goes_first = kinds <= most_kinds_first && starts_kind(items, i);
		items[i].priority = goes_first ? INFINITY : merit_of(&items[i]) / uniform;
	}
	qsort(items, count, sizeof *items, by_priority);
}

/* How many items like it were passed over: the odds against its being taken. `threshold` is the
 * priority of the first item that was not taken. */
static double odds_against(const struct sample_item *item, double threshold)
{
	return isinf(item->priority) ? 0 : fmax(threshold / merit_of(item) - 1, 0);
}

/* With too few items taken by chance, all that were taken stand for the rest. Those that failed do
 * not, since one huge failure would then make the rest count for nothing. */
static void weigh_evenly(struct sample_item *items, size_t taken, double size_left)
{
	double size_taken = 0;
	double size_measured = 0;
	for (size_t i = 0; i < taken; i++) {
		size_taken += items[i].size;
		size_measured += items[i].has_failed ? 0 : items[i].size;
	}
	for (size_t i = 0; i < taken; i++) {
		if (size_measured == 0)
			items[i].weight = 1 + size_left / size_taken;
		else
			items[i].weight = items[i].has_failed ? 1 : 1 + size_left / size_measured;
	}
}

/* The items that were taken count as measured. The rest count by their size, times the ratio of
 * term to size among the items that were taken by chance. */
void sample_weigh(struct sample_item *items, size_t count, size_t taken)
{
	double threshold = taken < count ? items[taken].priority : 0;
	double size_left = 0;
	double size_by_odds = 0;
	size_t by_chance = 0;
	for (size_t i = taken; i < count; i++)
		size_left += items[i].size;
	for (size_t i = 0; i < taken; i++) {
		size_by_odds += items[i].size * odds_against(&items[i], threshold);
		by_chance += odds_against(&items[i], threshold) > 0;
	}
	if (by_chance < FEWEST_BY_CHANCE) {
		weigh_evenly(items, taken, size_left);
		return;
	}
	for (size_t i = 0; i < taken; i++)
		items[i].weight = 1 + size_left * odds_against(&items[i], threshold) / size_by_odds;
}
