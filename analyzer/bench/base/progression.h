/* The values of a sequence, or the places of a diagonal, as the catalog's rules give them. They are
 * kept as data, so that they can be written out as C too. */
#ifndef DIAGTRACE_BENCH_BASE_PROGRESSION_H
#define DIAGTRACE_BENCH_BASE_PROGRESSION_H

#include "common/catalog/catalog.h"

#include <stddef.h>

/* Term i is start + i*step + i*(i - 1)/2*growth. Only a packed matrix's diagonal has growth. */
struct progression {
	double start;
	double step;
	double growth;
};

/* Of an expression in the index, whose slot in `numbers` it overwrites. */
struct progression progression_of(catalog_expression expression, double *numbers);

double progression_at(const struct progression *progression, size_t index);

/* How many of the first `most` terms are places in an array, before one is not. A line's leading
 * dimension may be too small for its diagonal. */
size_t places_within(const struct progression *progression, size_t most, size_t extent);

#endif
