/* Who this process is: its ids, its run, and its rank if a parallel launcher started it. */
#ifndef DIAGTRACE_RUNTIME_RUN_H
#define DIAGTRACE_RUNTIME_RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct run {
	char id[64];
	uint64_t job;
	int32_t rank;
};

extern struct run this_run;

void run_note_rank(void);

/* Makes up the id of a new run. */
void run_make_id(char id[sizeof this_run.id]);

/* Joins the run named in the environment, or starts one and names it there. */
void run_join(void);

/* A child of vfork shares its parent's memory, and so records into its parent's trace. In such a
 * child, run_pid and run_tid give the ids of the parent and of its waiting thread. */
void run_note_process(void);
pid_t run_pid(void);
pid_t run_tid(void);
bool run_is_vfork_child(void);

#endif
