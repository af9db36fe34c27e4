#ifndef DIAGTRACE_TEST_DEEPER_DOT_H
#define DIAGTRACE_TEST_DEEPER_DOT_H

#include <stdio.h>

#include "support/programs/tagged_dot.h"

/* Calls ddot from lower on the stack than an abandoned call was. A tracer that only compared stack
 * pointers would take it for that call's child. The empty assembly keeps the compiler from removing
 * the padding. */
static __attribute__((noinline)) void deeper_dot(int tag)
{
	char padding[8192];

	printf("%g\n", tagged_dot(tag));
	__asm__ volatile("" : : "r"(padding) : "memory");
}

#endif
