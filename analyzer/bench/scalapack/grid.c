#include "bench/scalapack/grid.h"

#include "bench/base/shared_memory.h"
#include "common/base/allocate.h"
#include "common/base/hash.h"
#include "common/probe/launcher.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* On a little-endian machine a 64-bit integer can be read as a 32-bit one, so one set of prototypes
 * serves both widths. The BLACS are written in C, and take no hidden lengths. */
#define INTEGER(value) (&(int64_t){value})
#define EVERY_RANK INTEGER(-1)

static struct {
	void (*pinfo)(int64_t *rank, int64_t *ranks);
	void (*get)(const int64_t *context, const int64_t *what, int64_t *value);
	void (*gridinit)(int64_t *context, const char *order, const int64_t *rows,
			 const int64_t *columns);
	void (*gridexit)(const int64_t *context);
	void (*barrier)(const int64_t *context, const char *scope);
	void (*gsum2d)(const int64_t *context, const char *scope, const char *topology,
		       const int64_t *m, const int64_t *n, double *a, const int64_t *lda,
		       const int64_t *row, const int64_t *column);
	void (*gamx2d)(const int64_t *context, const char *scope, const char *topology,
		       const int64_t *m, const int64_t *n, double *a, const int64_t *lda,
		       int64_t *rows, int64_t *columns, const int64_t *ldia, const int64_t *row,
		       const int64_t *column);
	void (*exit)(const int64_t *keep_mpi);
} blacs;

static pid_t *mpi_owner; /* shared by the workers */
static int64_t my_rank;
static int64_t rank_count;

void grid_prepare_workers(void)
{
	mpi_owner = allocate_shared(sizeof *mpi_owner);
}

static bool find(void *function_pointer, const char *symbol, struct problem *problem)
{
	void *address = dlsym(RTLD_DEFAULT, symbol);
	memcpy(function_pointer, &address, sizeof address);
	return address ||
	       FAIL(problem, "no library has %s; add the BLACS and their MPI to --lib", symbol);
}

static bool find_blacs(struct problem *problem)
{
	return find(&blacs.pinfo, "blacs_pinfo_", problem) &&
	       find(&blacs.get, "blacs_get_", problem) &&
	       find(&blacs.gridinit, "blacs_gridinit_", problem) &&
	       find(&blacs.gridexit, "blacs_gridexit_", problem) &&
	       find(&blacs.barrier, "blacs_barrier_", problem) &&
	       find(&blacs.gsum2d, "dgsum2d_", problem) &&
	       find(&blacs.gamx2d, "dgamx2d_", problem) &&
	       find(&blacs.exit, "blacs_exit_", problem);
}

static void finish_mpi(void)
{
	blacs.exit(INTEGER(0));
}

bool grid_start_mpi(int64_t *ranks, struct problem *problem)
{
	if (*mpi_owner && *mpi_owner != getpid())
		return FAIL(problem, "MPI starts only once in a job, so another library or thread "
				     "count, or a line after a crash, needs its own mpirun");
	if (!*mpi_owner) {
		if (!find_blacs(problem))
			return false;
		*mpi_owner = getpid();
		blacs.pinfo(&my_rank, &rank_count);
		atexit(finish_mpi);
	}
	*ranks = rank_count;
	return rank_count > 1 || launched_as()->size <= 1 ||
	       FAIL(problem,
		    "the launcher started %" PRId32 " ranks, but this ScaLAPACK sees only one; "
		    "name one that was built for the launcher's MPI with --lib",
		    launched_as()->size);
}

struct grid grid_open(int64_t rows, int64_t columns)
{
	struct grid grid = {0, rows, columns, my_rank / columns, my_rank % columns};
	blacs.get(INTEGER(-1), INTEGER(0), &grid.context);
	blacs.gridinit(&grid.context, "Row", &rows, &columns);
	if (grid.my_row >= rows)
		grid.context = -1;
	return grid;
}

void grid_close(const struct grid *grid)
{
	blacs.gridexit(&grid->context);
}

void grid_barrier(const struct grid *grid)
{
	blacs.barrier(&grid->context, "All");
}

double grid_largest(const struct grid *grid, double mine)
{
	blacs.gamx2d(&grid->context, "All", " ", INTEGER(1), INTEGER(1), &mine, INTEGER(1), NULL,
		     NULL, INTEGER(-1), EVERY_RANK, EVERY_RANK);
	return mine;
}

static void sum_each(const struct grid *grid, double *values, int64_t count)
{
	blacs.gsum2d(&grid->context, "All", " ", &count, INTEGER(1), values, &count, EVERY_RANK,
		     EVERY_RANK);
}

double grid_sum(const struct grid *grid, double mine)
{
	sum_each(grid, &mine, 1);
	return mine;
}

double grid_sum_on_host(const struct grid *grid, double mine)
{
	char name[HOST_NAME_MAX + 1] = "";
	gethostname(name, HOST_NAME_MAX);
	int64_t count = grid->rows * grid->columns;
	double *hosts = allocate(2 * (size_t)count * sizeof *hosts);
	double *values = hosts + count;
	hosts[my_rank] = (uint32_t)hash_bytes(0, name, strlen(name));
	values[my_rank] = mine;
	sum_each(grid, hosts, 2 * count);
	double sum = 0;
	for (int64_t i = 0; i < count; i++)
		sum += hosts[i] == hosts[my_rank] ? values[i] : 0;
	free(hosts);
	return sum;
}
