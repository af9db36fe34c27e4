/* Floating-point formats of 16 and 8 bits, which C has no types for. */
#ifndef DIAGTRACE_BENCH_BASE_NARROW_H
#define DIAGTRACE_BENCH_BASE_NARROW_H

#include "common/catalog/catalog.h"

struct narrow_format {
	int exponent_bits;
	int fraction_bits;
};

static inline bool is_narrow(enum catalog_type type)
{
	return type >= CATALOG_F16 && type <= CATALOG_E4M3;
}

struct narrow_format narrow_format_of(enum catalog_type type);

/* Rounds towards zero. For E4M3, which has no infinity, the value must be below 256. */
uint16_t narrow_bits(double value, enum catalog_type type);
double narrow_value(uint16_t bits, enum catalog_type type);

#endif
