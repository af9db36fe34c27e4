/* A library that uses whichever BLAS the loader gives it. */
#include <dlfcn.h>
#include <stdio.h>

#include "support/programs/tagged_dot.h"

/* This compiles to a jump, so the return address does not tell which library made the call. */
double plugin_dot(const int *n, const double *x, const int *incx, const double *y, const int *incy)
{
	return ddot_(n, x, incx, y, incy);
}

/* Only this library's RUNPATH leads to the file. */
void open_private_blas(void)
{
	void *library = dlopen("libblas-private.so", RTLD_NOW);
	__typeof__(ddot_) *dot = library ? (__typeof__(ddot_) *)dlsym(library, "ddot_") : NULL;
	const int zero = 0;

	printf("%g\n", dot ? dot(&zero, NULL, &zero, NULL, &zero) : -1);
}
