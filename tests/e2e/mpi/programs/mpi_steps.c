/* An MPI program that runs the one step named by its argument. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define POLLS 100000

double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static int rank;
static double sent[64];
static double received[64];

/* For two ranks. */
static void exchange(void)
{
	MPI_Comm alone;
	MPI_Comm first_only;
	MPI_Datatype triple;
	MPI_Request requests[2];
	MPI_Status statuses[2];
	int counts[2] = {1 + rank, 2 + rank}; /* rank i sends 1 + i + j to rank j */
	int places[2] = {0, 8};

	MPI_Allreduce(sent, received, 5, MPI_DOUBLE, MPI_SUM, WORLD);
	MPI_Allreduce(sent, received, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
	MPI_Comm_split(WORLD, rank, 0, &alone);
	MPI_Comm_split(WORLD, rank ? MPI_UNDEFINED : 0, 0, &first_only);
	MPI_Bcast(sent, 3, MPI_INT, 0, alone);
	MPI_Comm_free(&alone);
	MPI_Comm_dup(WORLD, &alone);
	MPI_Barrier(alone);
	for (int length = 3; length < 5; length++) {
		MPI_Type_contiguous(length, MPI_FLOAT, &triple);
		MPI_Type_commit(&triple);
		MPI_Irecv(received, 4, triple, 1 - rank, 7, WORLD, &requests[0]);
		MPI_Isend(sent, 2, triple, 1 - rank, 7, WORLD, &requests[1]);
		MPI_Waitall(2, requests, statuses);
		MPI_Type_free(&triple);
	}
	MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, received, 6, MPI_SHORT, WORLD);
	MPI_Alltoall(sent, 3, MPI_INT, received, 3, MPI_INT, WORLD);
	MPI_Alltoallv(sent, counts, places, MPI_DOUBLE, received, counts, places, MPI_DOUBLE,
		      WORLD);
	MPI_Gatherv(rank ? sent : MPI_IN_PLACE, rank ? 2 : 99, MPI_INT, received,
		    rank ? NULL : counts, places, rank ? MPI_DATATYPE_NULL : MPI_INT, 0, WORLD);
}

static void poll_often(void)
{
	MPI_Request request;
	int flag;

	MPI_Irecv(received, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
	double start = MPI_Wtime();
	for (int i = 0; i < POLLS; i++) {
		MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
		MPI_Iprobe(0, 2, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
	}
	printf("%.0f\n", 1e9 * (MPI_Wtime() - start));
	MPI_Send(sent, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the type.
static void print_error(MPI_Comm *comm, int *code, ...)
{
	(void)comm;
	int kind;
	MPI_Error_class(*code, &kind);
	printf("error %d\n", kind);
}

static void pass_bad_handles(void)
{
	MPI_Errhandler handler;

	MPI_Comm_create_errhandler(print_error, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
	MPI_Barrier(MPI_COMM_NULL);
	MPI_Send(sent, 1, MPI_DATATYPE_NULL, 0, 0, WORLD);
	MPI_Alltoallv(sent, NULL, NULL, MPI_INT, received, NULL, NULL, MPI_INT, MPI_COMM_NULL);
}

static void meet_after_sleeping(unsigned ms)
{
	const int one = 1;

	ddot_(&one, sent, &one, sent, &one);
	usleep(1000 * ms);
	MPI_Barrier(WORLD);
}

/* Ranks 0 and 1 wait for a message, rank 2 polls for one, and rank 3 never sends it. They go on
 * once the file `go` exists. */
static void hang(void)
{
	int flag = 0;

	MPI_Barrier(WORLD);
	while (rank == 2 && !flag)
		MPI_Iprobe(3, 0, WORLD, &flag, MPI_STATUS_IGNORE);
	while (rank == 3 && access("go", F_OK) != 0)
		usleep(10000);
	for (int other = 0; rank == 3 && other < 3; other++)
		MPI_Send(sent, 1, MPI_INT, other, 0, WORLD);
	if (rank < 3)
		MPI_Recv(received, 1, MPI_INT, 3, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Rank 0 is in the second barrier, or about to be, when rank 1 aborts. It must not reach
 * MPI_Finalize: an abort then makes Open MPI 4.1's mpirun crash or hang now and then, untraced too.
 */
static void abort_late(void)
{
	MPI_Barrier(WORLD);
	if (rank == 1) {
		usleep(200000);
		MPI_Abort(WORLD, 3);
	}
	MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	const char *step = argv[1];
	if (strcmp(step, "exchange") == 0)
		exchange();
	else if (strcmp(step, "poll") == 0)
		poll_often();
	else if (strcmp(step, "bad-handles") == 0)
		pass_bad_handles();
	else if (strcmp(step, "late") == 0)
		meet_after_sleeping(rank == 1 ? 700 : 0);
	else if (strcmp(step, "even") == 0)
		meet_after_sleeping(700);
	else if (strcmp(step, "hang") == 0)
		hang();
	else if (strcmp(step, "abort") == 0)
		abort_late();
	return MPI_Finalize();
}
