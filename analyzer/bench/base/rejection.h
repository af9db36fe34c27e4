/* Catching illegal arguments. A library reports one by calling xerbla, and its own xerbla may end
 * the process. diag-bench exports a replacement (see exports.list) that only takes a note. */
#ifndef DIAGTRACE_BENCH_BASE_REJECTION_H
#define DIAGTRACE_BENCH_BASE_REJECTION_H

struct rejection {
	char routine[40];
	int position; /* of the argument, from 1; 0 if there has been none */
};

extern struct rejection last_rejection;

/* Sends stdout to stderr, and watches it for xerbla's message. The OpenBLAS in a Python wheel
 * always calls its own xerbla, which prints that message and returns. */
void divert_library_output(void);

#endif
