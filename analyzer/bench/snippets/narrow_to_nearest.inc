// The bits of the nearest number in a floating-point format that C lacks.
static unsigned narrow(double value, int exponent_bits, int fraction_bits)
{
	unsigned sign = signbit(value) ? 1U << (exponent_bits + fraction_bits) : 0;
	unsigned infinity = ((1U << exponent_bits) - 1) << fraction_bits;
	int least = 2 - (1 << (exponent_bits - 1));
	if (!isfinite(value))
		return sign | infinity | (isnan(value) ? 1 : 0);
	int exponent = ilogb(fmax(fabs(value), ldexp(1, least)));
	unsigned bits = ((unsigned)(exponent - least) << fraction_bits) +
			(unsigned)lrint(ldexp(fabs(value), fraction_bits - exponent));
	return sign | (bits < infinity ? bits : infinity);
}
