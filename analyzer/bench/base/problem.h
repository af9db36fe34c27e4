/* Why a call cannot be made, in words for the user. */
#ifndef DIAGTRACE_BENCH_BASE_PROBLEM_H
#define DIAGTRACE_BENCH_BASE_PROBLEM_H

#include <stdbool.h>
#include <stdio.h>

struct problem {
	char text[512];
};

/* Gives false, for the caller to return. */
#define FAIL(problem, ...) (snprintf((problem)->text, sizeof(problem)->text, __VA_ARGS__), false)

#endif
