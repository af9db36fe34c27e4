// The bits of a narrow real, rounded towards zero.
static unsigned narrow(double value, int exponent_bits, int fraction_bits)
{
	unsigned sign = value < 0, exponent = (1U << (exponent_bits - 1)) - 1;
	for (value = sign ? -value : value; value < 1 && exponent > 1; exponent--)
		value *= 2;
	return ((sign << exponent_bits | (exponent - 1)) << fraction_bits) +
	       (unsigned)(value * (1 << fraction_bits));
}
