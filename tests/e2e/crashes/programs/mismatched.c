/* Calls whichever BLAS it is told to load, with a chosen integer width or result convention. */
#include <complex.h>
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

#include "support/programs/steps.h"

static const double complex vector[7] = {2 + I, 2 + I, 2 + I, 2 + I, 2 + I, 2 + I, 2 + I};
static const int one = 1;
static const int seven = 7;

STEP(load)
{
	REQUIRE(dlopen(operand, RTLD_LAZY | RTLD_GLOBAL) != NULL);
}

static void *function(const char *name)
{
	void *found = dlsym(RTLD_DEFAULT, name);

	require(found != NULL, name);
	return found;
}

static void gemm(const void *m, const void *n, const void *k, const void *lda, const void *ldb,
		 const void *ldc, const double *a)
{
	static double b[20];
	static double c[30];
	void (*dgemm)(const char *, const char *, const void *, const void *, const void *,
		      const double *, const double *, const void *, const double *, const void *,
		      const double *, double *, const void *, size_t, size_t) = function("dgemm_");

	dgemm("N", "N", m, n, k, &(double){1}, a, lda, b, ldb, &(double){0}, c, ldc, 1, 1);
}

static const double matrix[24];

STEP(narrow_gemm)
{
	static const int32_t sizes[] = {6, 5, 4, 6, 4, 6, 0};

	gemm(sizes, sizes + 1, sizes + 2, sizes + 3, sizes + 4, sizes + 5, matrix);
}

/* The operand is m. */
STEP(wide_gemm)
{
	int64_t sizes[] = {strtoll(operand, NULL, 10), 5, 4, 6, 4, 6};

	gemm(sizes, sizes + 1, sizes + 2, sizes + 3, sizes + 4, sizes + 5, matrix);
}

STEP(null_gemm)
{
	static const int32_t sizes[] = {6, 5, 4};

	gemm(sizes, sizes + 1, sizes + 2, sizes, sizes + 2, sizes, NULL);
}

/* The operand is what lies next to n = 4. The array ends at a page that cannot be read. */
STEP(narrow_dot)
{
	const size_t size = 1 << 16;
	const int32_t sizes[] = {4, number(operand), 1, 0};
	double (*ddot)(const void *, const void *, const void *, const void *, const void *) =
		function("ddot_");
	char *x = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(mprotect(x, size, PROT_READ) == 0);
	printf("dot %g\n", ddot(sizes, x, sizes + 2, x, sizes + 2));
}

/* The sixth register holds whatever it last held, so here it is fixed. */
static double complex dot_in_registers(const int *n, const double complex *x)
{
	double complex (*zdotc)(const int *, const void *, const int *, const void *, const int *,
				const void *) = function("zdotc_");

	return zdotc(n, x, &one, x, &one, NULL);
}

STEP(in_registers)
{
	printf("zdotc %g\n", creal(dot_in_registers(&seven, vector)));
}

STEP(in_registers_with_null)
{
	printf("zdotc %g\n", creal(dot_in_registers(&seven, NULL)));
}

STEP(by_pointer)
{
	void (*zdotc)(double complex *, const int *, const void *, const int *, const void *,
		      const int *) = function("zdotc_");
	double complex result = 0;

	zdotc(&result, &seven, vector, &one, vector, &one);
	printf("zdotc %g\n", creal(result));
}

static const struct step steps[] = {{"load", load},
				    {"narrow-gemm", narrow_gemm},
				    {"wide-gemm", wide_gemm},
				    {"null-gemm", null_gemm},
				    {"narrow-dot", narrow_dot},
				    {"in-registers", in_registers},
				    {"in-registers-with-null", in_registers_with_null},
				    {"by-pointer", by_pointer},
				    {0}};

int main(int argc, char **argv)
{
	(void)argc;
	return take_steps(steps, argv);
}
