/* A profiling tool, which counts the calls that the tracer might be tempted to make. */
#include <mpi.h>
#include <stdio.h>

static int reductions;
static int questions;

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
		  MPI_Comm comm)
{
	int status = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
	reductions++;
	return status;
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
	questions++;
	return PMPI_Comm_size(comm, size);
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
	questions++;
	return PMPI_Comm_rank(comm, rank);
}

int MPI_Type_size_x(MPI_Datatype datatype, MPI_Count *size)
{
	questions++;
	return PMPI_Type_size_x(datatype, size);
}

int MPI_Finalize(void)
{
	printf("tool saw %d reductions and %d questions\n", reductions, questions);
	return PMPI_Finalize();
}
