/* A sequence from the catalog's rules: an array's values, or the indices of a matrix's diagonal. It
 * is kept as three coefficients, so that it can be written out as C too. */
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

/* Samples an expression at indices 0, 1 and 2. Overwrites CATALOG_INDEX_SLOT in `numbers`. */
struct progression progression_of(catalog_expression expression, double *numbers);

double progression_at(const struct progression *progression, size_t index);

/* How many of the first `most` terms are valid indices into an array of `extent` elements. It stops
 * at the first that is not, as when a line's leading dimension is too small for its diagonal. */
size_t places_within(const struct progression *progression, size_t most, size_t extent);

#endif
