#include "bench/base/fill.h"

static uint64_t state;

/* Knuth's 64-bit linear congruential generator, scaled to [-1, 1). */
static double next_random(void)
{
#include "bench/snippets/random_step.inc"
}

bool check_element_count(const char *name, double count, struct problem *problem)
{
	return !(count > MOST_ELEMENTS) ||
	       FAIL(problem, "impossible size: %s would have %.3g elements", name, count);
}

void fill_seed(uint64_t seed)
{
	state = seed;
}

static void store_element(const struct fill_target *target, size_t index, double real,
			  double imaginary)
{
	target->store(target->array, index * target->parts, real);
	if (target->parts == 2)
		target->store(target->array, 2 * index + 1, imaginary);
}

static void fill_randomly(const struct fill_target *target, const struct fill *fill)
{
	const struct members *members = &target->members;
	for (size_t part = 0; part < target->count * target->parts; part++)
		target->store(target->array, part, fill->middle + fill->scale * next_random());
	size_t length = places_within(&fill->terms, fill->diagonal_count, members->length);
	for (size_t member = 0; length > 0 && member < members->count; member++)
		for (size_t i = 0; i < length; i++)
			store_element(target,
				      member * members->stride +
					      (size_t)progression_at(&fill->terms, i),
				      3.5 + next_random() / 2, 0);
}

void fill_array(const struct fill_target *target, const struct fill *fill)
{
	if (fill->kind == FILL_SEQUENCE)
		for (size_t i = 0; i < target->count; i++)
			store_element(target, i, fill->terms.start + (double)i * fill->terms.step,
				      fill->imaginary);
	else if (fill->kind != FILL_ZERO)
		fill_randomly(target, fill);
}
