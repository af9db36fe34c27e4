/* Of each round's many polls, the last takes 5 ms, as one does that moves a large message. It
 * prints the nanoseconds that the whole loop took. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define ROUNDS 20
#define POLLS 5000

static int query(void *state, MPI_Status *status)
{
	(void)state;
	usleep(5000);
	MPI_Status_set_cancelled(status, 0);
	return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *state)
{
	(void)state;
	return MPI_SUCCESS;
}

static int cancel(void *state, int is_complete)
{
	(void)is_complete;
	return release(state);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	double start = MPI_Wtime();
	for (int round = 0; round < ROUNDS; round++) {
		MPI_Request request;
		MPI_Status status;

		MPI_Grequest_start(query, release, cancel, NULL, &request);
		for (int polls = 1, is_done = 0; !is_done; polls++) {
			if (polls == POLLS)
				MPI_Grequest_complete(request);
			MPI_Test(&request, &is_done, &status);
		}
	}
	printf("%.0f\n", 1e9 * (MPI_Wtime() - start));
	return MPI_Finalize();
}
