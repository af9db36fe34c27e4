#include "input/log/parse/record.h"

/* A product that overflows is past the limit on sums, so its record is rejected. */
static uint64_t multiply(uint64_t a, uint64_t b)
{
	uint64_t product;
	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

struct bench_totals repeated_totals(struct bench_totals totals, uint64_t repeats)
{
	if (repeats > 1) {
		totals.calls = multiply(totals.calls, repeats);
		totals.total_ns = multiply(totals.total_ns, repeats);
		totals.device_ns = multiply(totals.device_ns, repeats);
	}
	return totals;
}
