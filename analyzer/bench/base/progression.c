#include "bench/base/progression.h"

#include "common/catalog/replay_rules.h"

static double at_index(catalog_expression expression, double *numbers, double index)
{
	numbers[CATALOG_INDEX_SLOT] = index;
	return catalog_evaluate(expression, numbers);
}

struct progression progression_of(catalog_expression expression, double *numbers)
{
	double start = at_index(expression, numbers, 0);
	double step = at_index(expression, numbers, 1) - start;
	return (struct progression){start, step,
				    at_index(expression, numbers, 2) - start - 2 * step};
}

double progression_at(const struct progression *progression, size_t index)
{
	double i = (double)index;
	return progression->start + i * progression->step + i * (i - 1) / 2 * progression->growth;
}

size_t places_within(const struct progression *progression, size_t most, size_t extent)
{
	size_t count = 0;
	while (count < most && progression_at(progression, count) >= 0 &&
	       progression_at(progression, count) < (double)extent)
		count++;
	return count;
}
