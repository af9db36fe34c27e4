#ifndef DIAGTRACE_TEST_DEEPER_DOT_H
#define DIAGTRACE_TEST_DEEPER_DOT_H

#include <stdio.h>

#include "support/programs/tagged_dot.h"

/* From lower on the stack than an abandoned call was, so that comparing stack pointers would take
 * this call for its child. Without the assembly a compiler may leave the padding out. */
static __attribute__((noinline)) void deeper_dot(int tag)
{
	char padding[8192];

	printf("%g\n", tagged_dot(tag));
	__asm__ volatile("" : : "r"(padding) : "memory");
}

#endif
