/* This rank's part of a ScaLAPACK call's matrices, with their descriptors and workspaces. */
#ifndef DIAGTRACE_BENCH_SCALAPACK_OPERANDS_H
#define DIAGTRACE_BENCH_SCALAPACK_OPERANDS_H

#include "bench/host/invocation.h"
#include "bench/job/job.h"
#include "bench/scalapack/grid.h"

struct distributed_call {
	struct invocation invocation;
	struct operand operands[CATALOG_MAX_ARGS];
	struct grid grid;
};

/* A bit for each input word that is the length of a workspace. */
uint64_t workspace_lengths(const struct routine *routine);

/* Asks the library how much workspace it needs. It fails on all the grid's ranks, or on none. */
bool operands_make(struct distributed_call *call, const struct job_options *options,
		   struct problem *problem);

/* Gives the operands the same values each time. */
void operands_fill(struct distributed_call *call, int64_t seed);

/* The sum, over the ranks, of the CRC-32 of each one's outputs. */
uint32_t operands_checksum(struct distributed_call *call);

void operands_free(struct distributed_call *call);

#endif
