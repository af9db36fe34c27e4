/* Runs the program's own code in the middle of a real BLAS call: dgemv reports an illegal
 * argument to xerbla, and a program may define that itself. */
#ifndef DIAGTRACE_TEST_INSIDE_DGEMV_H
#define DIAGTRACE_TEST_INSIDE_DGEMV_H

void inside_dgemv(void (*action)(void));

#endif
