/* Where each rank of an MPI job waited, and for how long. */
#ifndef DIAGTRACE_FINDINGS_RANK_WAITS_H
#define DIAGTRACE_FINDINGS_RANK_WAITS_H

#include "common/base/hash_table.h"
#include "findings/finding.h"
#include "model/overlap/numerical_time.h"

/* One MPI function, as reached from one place in the program with one size of communicator. */
struct wait_place {
	uint64_t key;
	uint64_t comm_size; /* from mpi_communicator_size */
	bool is_collective;
	uint64_t callers;   /* the number of ranks */
	uint64_t waited_ns; /* by all of them */
	struct call_copy longest;
};

struct wait {
	struct wait_place *place;
	uint64_t ns;
};

struct rank_time {
	const struct process *process;
	uint64_t joined_ns;
	uint64_t last_call_end_ns;
	uint64_t waited_ns;
	uint64_t background_ns; /* in collectives, on threads whose waits are not in `waited_ns` */
	uint64_t numerical_ns;
	struct hash_table waits; /* by the key of the place */
	bool is_cut_short;
};

/* All zeros is empty. */
struct rank_waits {
	struct rank_time *ranks;
	size_t count;
	struct hash_table places;
	/* Of the process whose calls are being read. */
	struct rank_time current;
	struct numerical_time numerical;
};

void rank_waits_add(struct rank_waits *waits, const struct call *call);
void rank_waits_end_process(struct rank_waits *waits, const struct process *process);
void rank_waits_release(struct rank_waits *waits);

/* NULL if the rank never called there. */
static inline const struct wait *wait_at(const struct rank_time *rank,
					 const struct wait_place *place)
{
	return hash_table_find(&rank->waits, place->key, NULL, NULL);
}

/* From when it joined the job to the end of its last MPI call. */
uint64_t span_of_rank(const struct rank_time *rank);

/* The part of that in which it did not only wait. */
uint64_t work_of_rank(const struct rank_time *rank);

#endif
