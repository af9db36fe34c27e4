/* The interface of standins/wide_values_blas.c. */
#ifndef DIAGTRACE_TEST_WIDE_VALUES_H
#define DIAGTRACE_TEST_WIDE_VALUES_H

/* The widest real type that travels in a vector register. */
#ifdef __aarch64__
typedef long double widest_real;
#else
typedef double widest_real;
#endif

struct four_reals {
	long double values[4];
};

struct two_words {
	long values[2];
};

struct five_words {
	long values[5];
};

struct four_reals dnrm2_(const int *n, const double *x, const int *incx);
struct two_words dasum_(const int *n, const double *x, const int *incx);
struct five_words dzasum_(const int *n, const double *x, const int *incx);

/* Counts the values that arrive as 1/3, 4/3, 7/3 and so on. */
int cblas_dscal(int n, widest_real a, widest_real b, widest_real c, widest_real d, widest_real e,
		widest_real f, widest_real g, widest_real h);

#endif
