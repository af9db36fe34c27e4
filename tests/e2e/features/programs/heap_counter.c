/* Counts calls of malloc and its kin during traced calls, and while a wide profile is written. */
#include <diagtrace.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void cblas_dscal(int n, double alpha, double *x, int incx);

static volatile int uses;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size)
{
	uses++;
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	uses++;
	return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
	uses++;
	return __libc_realloc(block, size);
}

void free(void *block)
{
	uses += block != NULL;
	__libc_free(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(void)
{
	double x = 1;
	uses = 0;
	for (int i = 0; i < 300; i++) {
		char name[16];
		snprintf(name, sizeof name, "step %d", i);
		diagtrace_region_begin(name);
		cblas_dscal(1, 1e-300 / 3, &x, 1);
		diagtrace_region_end();
	}
	diagtrace_flush_profile();
	printf("%d\n", uses);
	return 0;
}
