/* The least that any timing tracer can cost: two reads of the cycle counter around the call. */
#include <dlfcn.h>
#include <stdint.h>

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

static inline void *next_named(void **known, const char *name)
{
	if (__builtin_expect(!*known, 0))
		*known = dlsym(RTLD_NEXT, name);
	return *known;
}

static inline void add_ticks_since(const uint64_t *start)
{
	total_ticks += ticks() - *start;
}

/* Declares `real`, and reads the counter now and again when the wrapper returns. */
#define TIME_CALL(name) \
	static void *known; \
	__typeof__(name) *real = (__typeof__(name) *)next_named(&known, #name); \
	__attribute__((cleanup(add_ticks_since), unused)) uint64_t start = ticks()

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	TIME_CALL(ddot_);
	return real(n, x, incx, y, incy);
}

/* The rest are those that ScaLAPACK's LU calls most. */

int idamax_(const int *n, const double *x, const int *incx)
{
	TIME_CALL(idamax_);
	return real(n, x, incx);
}

void dscal_(const int *n, const double *alpha, double *x, const int *incx)
{
	TIME_CALL(dscal_);
	real(n, alpha, x, incx);
}

void dswap_(const int *n, double *x, const int *incx, double *y, const int *incy)
{
	TIME_CALL(dswap_);
	real(n, x, incx, y, incy);
}

void dcopy_(const int *n, const double *x, const int *incx, double *y, const int *incy)
{
	TIME_CALL(dcopy_);
	real(n, x, incx, y, incy);
}

void dger_(const int *m, const int *n, const double *alpha, const double *x, const int *incx,
	   const double *y, const int *incy, double *a, const int *lda)
{
	TIME_CALL(dger_);
	real(m, n, alpha, x, incx, y, incy, a, lda);
}
