/* A BLAS and LAPACK with faults that diag-bench must survive or find. Order n = 55 crashes ddot,
 * n = 56 ends the process, n = 57 never returns and n = 58 prints. Results for order 12 are
 * slightly wrong; the rest are the reference's. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void spoil(double *value, int n)
{
	*value += n == 12 ? 1e-9 : 0;
}

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	if (*n == 55)
		raise(SIGKILL);
	if (*n == 56)
		exit(0);
	if (*n == 57 && fprintf(stderr, "%d\n", getpid()) > 0)
		pause();
	if (*n == 58)
		puts("chatter");
	double sum = 0;
	for (long i = 0; i < *n; i++)
		sum += x[i * *incx] * y[i * *incy];
	spoil(&sum, *n);
	return sum;
}

/* Every argument is a word, and passing more than a routine takes does no harm. */
#define WORDS(each) \
	each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7), each(8), each(9), \
		each(10), each(11), each(12), each(13), each(14), each(15)
#define PARAMETER(i) void *a##i /* NOLINT(bugprone-macro-parentheses): a declaration. */
#define ARGUMENT(i) a##i

typedef void any_routine(WORDS(PARAMETER));

static any_routine *real(const char *name)
{
	return (any_routine *)dlsym(dlopen(SYSTEM_LIBDIR "/lapack/liblapack.so.3", RTLD_LAZY),
				    name);
}

#define SPOILING(name, order, array) \
	void name(WORDS(PARAMETER)) \
	{ \
		real(#name)(WORDS(ARGUMENT)); \
		spoil((double *)(array) + 1, *(int *)(order)); \
	}

SPOILING(dgemm_, a3, a11)
SPOILING(dgetrf_, a1, a2)
SPOILING(dpotrf_, a1, a2)
SPOILING(dgesv_, a0, a5)
/* Other routines call dgeqrf as a workspace query, with a dummy matrix that must not be changed. */
SPOILING(dgeqrf_, *(int *)a6 == -1 ? a6 : a1, a2)
SPOILING(dgels_, a2, a6)
SPOILING(dsyev_, a2, a3)
SPOILING(dgeev_, a2, a9)
SPOILING(dgesdd_, a2, a6)
