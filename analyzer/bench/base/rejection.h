/* A library reports an illegal argument through xerbla, whose own version may end the process. */
#ifndef DIAGTRACE_BENCH_BASE_REJECTION_H
#define DIAGTRACE_BENCH_BASE_REJECTION_H

struct rejection {
	char routine[40];
	int position; /* of the argument, from 1; 0 if there has been none */
};

extern struct rejection last_rejection;

/* Sends standard output to standard error, and reads rejections from it: the OpenBLAS of a wheel is
 * bound to its own xerbla, which only prints. */
void divert_library_output(void);

#endif
