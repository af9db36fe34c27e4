/* Collectives on three ranks, with the group of them that its argument names. The arguments that
 * the standard says to ignore hold rubbish. */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define RUBBISH 777

static int rank;
static double sent[1000];
static double received[1000];
static const int counts[] = {1, 2, 4};
static const int places[] = {0, 10, 20};
static const int *unreadable;

/* `index` is this rank's place among those that the root exchanges with, or -1. */
static void rooted(MPI_Comm comm, int root, bool is_root, int index)
{
	bool is_member = index >= 0;
	int block = is_member ? 10 : RUBBISH;
	int own = is_member ? counts[index] : RUBBISH;
	MPI_Datatype type = is_member ? MPI_DOUBLE : MPI_INT;
	int roots_block = is_root ? 10 : RUBBISH;
	const int *roots_counts = is_root ? counts : unreadable;
	MPI_Datatype roots_type = is_root ? MPI_DOUBLE : MPI_INT;
	MPI_Request request;

	MPI_Bcast(sent, 3, MPI_DOUBLE, root, comm);
	MPI_Reduce(sent, received, 5, MPI_DOUBLE, MPI_SUM, root, comm);
	MPI_Scatter(sent, roots_block, roots_type, received, block, type, root, comm);
	MPI_Scatterv(sent, roots_counts, places, roots_type, received, own, type, root, comm);
	MPI_Gather(sent, block, type, received, roots_block, roots_type, root, comm);
	MPI_Gatherv(sent, own, type, received, roots_counts, places, roots_type, root, comm);
	MPI_Iscatter(sent, roots_block, roots_type, received, block, type, root, comm, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void within_one_group(void)
{
	rooted(WORLD, 1, rank == 1, rank);
	MPI_Scatter(sent, 2, MPI_INT, rank ? received : MPI_IN_PLACE, rank ? 2 : RUBBISH, MPI_INT,
		    0, WORLD);
}

/* Rank 0 is one group, and ranks 1 and 2 are the other. Rank 0 is the root, and then rank 2. */
static void between_groups(void)
{
	MPI_Comm group;
	MPI_Comm inter;

	MPI_Comm_split(WORLD, rank > 0, 0, &group);
	MPI_Intercomm_create(group, 0, WORLD, rank ? 0 : 1, 0, &inter);
	rooted(inter, rank ? 0 : MPI_ROOT, rank == 0, rank - 1);
	int second_root = rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
	rooted(inter, rank ? second_root : 1, rank == 2, rank ? -1 : 0);
}

static void exchange(MPI_Comm comm)
{
	const int twos[] = {2, 2};

	MPI_Neighbor_alltoall(sent, 13, MPI_DOUBLE, received, 13, MPI_DOUBLE, comm);
	MPI_Neighbor_alltoallv(sent, twos, places, MPI_INT, received, twos, places, MPI_INT, comm);
}

/* A ring; a star round rank 0; a copy of that; and edges from rank 0 to the others. */
static void among_neighbours(void)
{
	const int weights[] = {1, 1};
	MPI_Comm comm;
	MPI_Comm copy;
	MPI_Request request;

	MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &comm);
	exchange(comm);
	MPI_Neighbor_allgather(sent, 13, MPI_DOUBLE, received, 13, MPI_DOUBLE, comm);
	MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &comm);
	exchange(comm);
	MPI_Comm_idup(comm, &copy, &request);
	// NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Comm_idup.
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	exchange(copy);
	MPI_Dist_graph_create_adjacent(WORLD, rank ? 1 : 0, (int[]){0}, weights, rank ? 0 : 2,
				       (int[]){1, 2}, weights, MPI_INFO_NULL, 0, &comm);
	exchange(comm);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	unreadable = mmap(NULL, sizeof counts, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (strcmp(argv[1], "rooted") == 0)
		within_one_group();
	else if (strcmp(argv[1], "inter") == 0)
		between_groups();
	else
		among_neighbours();
	return MPI_Finalize();
}
