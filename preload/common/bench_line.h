/* The command that repeats a call. */
#ifndef DIAGTRACE_BENCH_LINE_H
#define DIAGTRACE_BENCH_LINE_H

#include "common/call.h"

#include <stdio.h>

struct bench_line {
	const struct routine *routine;
	const uint64_t *inputs;
	const char *library; /* NULL for the system's */
	uint64_t calls;
	uint64_t total_ns;
	uint64_t device_ns;
	uint64_t varying; /* a bit for each word whose value was not the same in all the calls */
	uint32_t level;	  /* 1 for the program's own calls */
};

bool call_has_bench_line(const struct call *call);

void print_bench_command(FILE *out, const struct bench_line *line);

/* The command, its comment and a newline. */
void print_bench_line(FILE *out, const struct bench_line *line);

#endif
