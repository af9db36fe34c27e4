/* Which run this process belongs to, and its rank if a parallel launcher started it. */
#ifndef DIAGTRACE_RUN_H
#define DIAGTRACE_RUN_H

#include <stdint.h>

struct run {
	char id[64];
	uint64_t job;
	int32_t rank;
};

extern struct run this_run;

/* Joins the run named in the environment, or starts one and names it there. */
void run_join(void);

#endif
