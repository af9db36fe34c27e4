#include "bench/rejection.h"

#include <ctype.h>
#include <stddef.h>
#include <stdint.h>

struct rejection last_rejection;

/* A caller in C may leave the length out, but ends the name with a zero. */
static void note(const char *name, size_t length, int position)
{
	size_t i = 0;
	for (; i < length && i + 1 < sizeof last_rejection.routine && isgraph((uint8_t)name[i]);
	     i++)
		last_rejection.routine[i] = (char)tolower((uint8_t)name[i]);
	last_rejection.routine[i] = '\0';
	last_rejection.position = position < 0 ? -position : position;
}

/* The low half of a wide integer comes first, so one function serves both widths. */
void xerbla_(const char *name, const int *position, unsigned length)
{
	note(name, length, *position);
}

#define SAME_AS_XERBLA(name) \
	void name(const char *, const int *, unsigned) __attribute__((alias("xerbla_")))
SAME_AS_XERBLA(xerbla);
SAME_AS_XERBLA(xerbla_64_);
SAME_AS_XERBLA(scipy_xerbla_);
SAME_AS_XERBLA(scipy_xerbla_64_);

void cblas_xerbla(int position, const char *name, const char *format, ...)
{
	(void)format;
	note(name, SIZE_MAX, position);
}

#define SAME_AS_CBLAS_XERBLA(name) \
	void name(int, const char *, const char *, ...) __attribute__((alias("cblas_xerbla")))
SAME_AS_CBLAS_XERBLA(cblas_xerbla64_);
SAME_AS_CBLAS_XERBLA(scipy_cblas_xerbla);
SAME_AS_CBLAS_XERBLA(scipy_cblas_xerbla64_);
