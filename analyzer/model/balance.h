/* How a parallel job's time in traced calls is shared among its ranks. */
#ifndef DIAGTRACE_MODEL_BALANCE_H
#define DIAGTRACE_MODEL_BALANCE_H

#include "input/inputs.h"
#include "model/overlap/numerical_time.h"

/* One rank's time, on all its threads and in its child processes. */
struct rank_load {
	int32_t rank;
	const char *host;
	uint64_t calls_ns; /* in the program's own calls */
	uint64_t mpi_ns;   /* the part of that which is in MPI, at any level, and holds it up */
	uint64_t background_ns; /* the part in other MPI calls; see waits_in_background */
	uint64_t device_ns;
	struct numerical_time numerical;
	/* These are set by balance_finish. */
	uint64_t traced_ns;    /* `calls_ns`, less all of MPI */
	uint64_t numerical_ns; /* this, `mpi_ns` and `other_ns` make up its life */
	uint64_t other_ns;
};

/* How one time varies among the ranks. If several tie for slowest, the lowest is named. */
struct spread {
	uint64_t min_ns;
	uint64_t mean_ns;
	uint64_t max_ns;
	const struct rank_load *slowest; /* has max_ns; the job may be waiting for another */
};

struct balance {
	const struct inputs *inputs;
	struct rank_load *ranks; /* those among the inputs, lowest first */
	size_t count;
	uint64_t job_size; /* at least `count`; ranks with no trace count in no spread */
	/* These are set by balance_finish, if there are ranks. */
	struct spread traced;
	struct spread numerical;
	struct spread mpi;
	struct spread other;
	struct spread device;
};

/* Lists the ranks, with no time yet. */
struct balance balance_of(const struct inputs *inputs);

void rank_load_add(struct rank_load *rank, const struct call *call);

/* A call_sink for a balance. It does not use a call's consumer_data. */
void balance_add(void *context, struct call *call);

/* Adds the times of `later`, which has the same ranks. */
void balance_merge(struct balance *balance, const struct balance *later);

void balance_finish(struct balance *balance);
void balance_release(struct balance *balance);

static inline bool balance_compares_ranks(const struct balance *balance)
{
	return balance->count > 1;
}

/* NULL for a call from a log, or from a process that is no rank. */
struct rank_load *balance_rank_of(const struct balance *balance, const struct call *call);

/* Accumulates a spread. Add the ranks lowest first; one that is not added counts as 0. */
struct spread_sum {
	struct spread spread;
	uint64_t total_ns;
	size_t count;
};

void spread_add(struct spread_sum *sum, const struct rank_load *rank, uint64_t ns);
struct spread spread_of(const struct spread_sum *sum, const struct balance *balance);

/* The longest wall time on any one host, from its first process's start to its last known moment.
 * Hosts are timed apart, since their clocks need not agree. Known once the calls have been read. */
uint64_t longest_host_wall_ns(const struct inputs *inputs);

#endif
