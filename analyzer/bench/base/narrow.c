#include "bench/base/narrow.h"

#include <math.h>

/* Defines narrow(), which takes only values between -2 and 2. */
#include "bench/snippets/narrow_towards_zero.inc"

struct narrow_format narrow_format_of(enum catalog_type type)
{
	switch (type) {
	case CATALOG_BF16:
		return (struct narrow_format){8, 7};
	case CATALOG_E5M2:
		return (struct narrow_format){5, 2};
	case CATALOG_E4M3:
		return (struct narrow_format){4, 3};
	default:
		return (struct narrow_format){5, 10};
	}
}

/* A larger value is scaled into the range of narrow(), and its exponent is added back. */
uint16_t narrow_bits(double value, enum catalog_type type)
{
	struct narrow_format format = narrow_format_of(type);
	int bias = (1 << (format.exponent_bits - 1)) - 1;
	unsigned sign = (signbit(value) ? 1U : 0) << (format.exponent_bits + format.fraction_bits);
	int exponent = fabs(value) >= 2 ? ilogb(value) : 0;
	if (isnan(value) || exponent > bias)
		return (uint16_t)(sign | (2U * bias + 1) << format.fraction_bits |
				  (isnan(value) ? 1U : 0) << (format.fraction_bits - 1));
	return (uint16_t)(sign + ((unsigned)exponent << format.fraction_bits) +
			  narrow(ldexp(fabs(value), -exponent), format.exponent_bits,
				 format.fraction_bits));
}

double narrow_value(uint16_t bits, enum catalog_type type)
{
	struct narrow_format format = narrow_format_of(type);
	int bias = (1 << (format.exponent_bits - 1)) - 1;
	int field = bits >> format.fraction_bits & (2 * bias + 1);
	int fraction = bits % (1 << format.fraction_bits);
	double size = field == 0 ? ldexp(fraction, 1 - bias - format.fraction_bits)
				 : ldexp(fraction + (1 << format.fraction_bits),
					 field - bias - format.fraction_bits);
	/* E4M3 goes on to 448, and keeps only its last pattern for NaN. */
	if (field == 2 * bias + 1 && (type != CATALOG_E4M3 || fraction == 7))
		size = fraction ? NAN : INFINITY;
	return bits >> (format.exponent_bits + format.fraction_bits) ? -size : size;
}
