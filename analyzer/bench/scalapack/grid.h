/* A grid of MPI ranks, made with the BLACS of the ScaLAPACK that is loaded. All the ranks of the
 * job must open it, and those in it must make the other calls together. */
#ifndef DIAGTRACE_BENCH_SCALAPACK_GRID_H
#define DIAGTRACE_BENCH_SCALAPACK_GRID_H

#include "bench/base/problem.h"

#include <stdint.h>

struct grid {
	int64_t context; /* negative on a rank that the grid has no place for */
	int64_t rows;
	int64_t columns;
	int64_t my_row;
	int64_t my_column;
};

/* MPI lets only one process of each rank start it. Call this before forking any worker. */
void grid_prepare_workers(void);

/* Starts MPI if need be, and gives the number of ranks. */
bool grid_start_mpi(int64_t *ranks, struct problem *problem);

struct grid grid_open(int64_t rows, int64_t columns);
void grid_close(const struct grid *grid);

static inline int64_t grid_my_rank(const struct grid *grid)
{
	return grid->my_row * grid->columns + grid->my_column;
}

void grid_barrier(const struct grid *grid);

/* These two give every rank the result. The largest is by magnitude. */
double grid_largest(const struct grid *grid, double mine);
double grid_sum(const struct grid *grid, double mine);

/* The sum over the ranks that run on this host. */
double grid_sum_on_host(const struct grid *grid, double mine);

#endif
