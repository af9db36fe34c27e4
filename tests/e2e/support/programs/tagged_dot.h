#ifndef DIAGTRACE_TEST_TAGGED_DOT_H
#define DIAGTRACE_TEST_TAGGED_DOT_H

#include "fortran_routines.h"

/* A call that a test can tell from the others: its n and its result are both `tag`. */
static inline double tagged_dot(int tag)
{
	const double one = 1;
	const int no_stride = 0;

	return ddot_(&tag, &one, &no_stride, &one, &no_stride);
}

#endif
