/* The least that any timing tracer can cost: two reads of the cycle counter around the call. */
#include <dlfcn.h>
#include <stdint.h>

typedef double ddot_function(const int *n, const double *x, const int *incx, const double *y,
			     const int *incy);

static ddot_function *real_ddot;
static volatile uint64_t total_ticks;

static inline uint64_t ticks(void)
{
#ifdef __aarch64__
	uint64_t count;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#else
	return __builtin_ia32_rdtsc();
#endif
}

__attribute__((constructor)) static void find_real_ddot(void)
{
	real_ddot = (ddot_function *)dlsym(RTLD_NEXT, "ddot_");
}

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	uint64_t start = ticks();
	double result = real_ddot(n, x, incx, y, incy);

	total_ticks += ticks() - start;
	return result;
}
