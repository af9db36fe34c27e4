/* Two ways in which a process wastes its library's threads, even if it has the cores for them. */
#ifndef DIAGTRACE_FINDINGS_THREAD_WASTE_H
#define DIAGTRACE_FINDINGS_THREAD_WASTE_H

#include "findings/finding.h"
#include "sysinfo/thread_pools.h"

extern const struct finding_kind threaded_tiny_calls;
extern const struct finding_kind spinning_threads;

/* A process's level-1 calls on the CPU, by whether threads can speed them up. Starts as zeros. */
struct call_sizes {
	uint64_t total_ns;
	struct {
		uint64_t calls;
		uint64_t ns;
	} tiny, large;
	/* The function that has most of the tiny calls' time, if one has, and its lead over the
	 * rest. */
	const char *usual_tiny_name;
	uint64_t lead_ns;
};

void call_sizes_add(struct call_sizes *sizes, const struct call *call);

struct thread_waste {
	const struct finding_kind *kind; /* NULL if there is none */
	const struct process *process;
	struct thread_pool pool;
	struct call_sizes sizes;
	double calls;	/* the tiny ones that were threaded */
	double seen_ns; /* their time, or that for which each idle worker was awake */
	double cost_ns;
};

struct thread_waste thread_waste_of(const struct process *process, const struct thread_pool *pool,
				    const struct call_sizes *sizes);

/* `how_to_measure` ends the fix. */
void report_thread_waste(struct finding_list *list, const struct thread_waste *waste,
			 const char *how_to_measure);

/* Of the time in which the process's threads wanted a core, or 0 if it is not known. */
double waiting_share_of(const struct process *process);

#endif
