/* The estimator, on seeded populations whose sums are known. */
#include <criterion/criterion.h>
#include <math.h>

#include "base/priority_sample.h"
#include "seeded.h"

#define ITEMS 3000
#define KINDS 6

struct population {
	struct sample_item items[ITEMS];
	double terms[ITEMS];
	double sum;
};

static double uniform(uint64_t *seed)
{
	return (double)(random_below(seed, 1000000) + 1) / 1e6;
}

/* Sizes span up to six orders of magnitude. As a guess at a term, a size is out by up to 8 times
 * for its kind, by more the larger it is, and by up to twice at random. One term in 20 is 0, as
 * for a line that fails. */
static void populate(struct population *population, uint64_t seed)
{
	double span = 14 * uniform(&seed);
	double factors[KINDS];
	for (int kind = 0; kind < KINDS; kind++)
		factors[kind] = pow(8, uniform(&seed));
	population->sum = 0;
	for (size_t i = 0; i < ITEMS; i++) {
		uint32_t kind = (uint32_t)random_below(&seed, KINDS);
		double size = exp(span * uniform(&seed));
		double term = pow(size, 1.2) * factors[kind] * (1 + uniform(&seed));
		population->items[i] = (struct sample_item){i, kind, size, .cost = 1000 + size};
		population->terms[i] = random_below(&seed, 20) ? term : 0;
		population->sum += population->terms[i];
	}
}

static double error_of(struct population *population, size_t taken)
{
	double estimate = 0;
	sample_weigh(population->items, ITEMS, taken);
	for (size_t i = 0; i < taken; i++) {
		const struct sample_item *item = &population->items[i];
		cr_assert(item->weight >= 1 && isfinite(item->weight));
		estimate += item->weight * population->terms[item->id];
	}
	return estimate / population->sum - 1;
}

Test(priority_sample, a_tenth_of_the_items_gives_the_sum_within_15_percent_and_unbiased)
{
	static struct population population;
	double mean_error = 0;
	for (uint64_t seed = 1; seed <= 100; seed++) {
		populate(&population, seed);
		sample_order(population.items, ITEMS, seed, KINDS);
		double error = error_of(&population, ITEMS / 10);
		cr_assert_lt(fabs(error), 0.15, "seed %d: %g", (int)seed, error);
		mean_error += error / 100;
	}
	cr_assert_lt(fabs(mean_error), 0.01, "%g", mean_error);
}

Test(priority_sample, exact_sizes_or_a_whole_sample_give_the_exact_sum)
{
	static struct population population;
	populate(&population, 1);
	sample_order(population.items, ITEMS, 1, KINDS);
	cr_assert_float_eq(error_of(&population, ITEMS), 0, 1e-9);

	population.sum = 0;
	for (size_t i = 0; i < ITEMS; i++)
		population.sum += population.terms[population.items[i].id] =
			3 * population.items[i].size;
	for (size_t taken = 1; taken < ITEMS; taken *= 2)
		cr_assert_float_eq(error_of(&population, taken), 0, 1e-9, "%zu", taken);
}

Test(priority_sample, every_kind_and_then_a_huge_item_come_first)
{
	static struct population population;
	for (uint64_t seed = 1; seed <= 10; seed++) {
		unsigned kinds = 0;
		populate(&population, seed);
		population.items[77].size = 1e20;
		sample_order(population.items, ITEMS, seed, KINDS);
		for (int i = 0; i < KINDS; i++)
			kinds |= 1U << population.items[i].kind;
		cr_assert_eq(kinds, (1U << KINDS) - 1);
		cr_assert_eq(population.items[KINDS].id, 77);
	}
}

Test(priority_sample, a_huge_failure_does_not_stand_for_the_rest)
{
	struct sample_item items[] = {{0, .size = 1e15, .cost = 1, .has_failed = true},
				      {1, .size = 1e6, .cost = 1},
				      {2, .size = 10, .cost = 1}};

	sample_order(items, 3, 1, 0);
	sample_weigh(items, 3, 2);
	cr_assert_eq(items[1].id, 1);
	cr_assert_float_eq(items[1].weight * 1e6, 1e6 + 10, 1e-3);
}
