/* An MPI program whose ranks are late by known amounts. Its argument names the way. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define ROUNDS 4

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
	    const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
	    const double *beta, double *c, const int *ldc);

static int rank;

static void work(unsigned whole_ms)
{
	usleep(1000 * whole_ms / ROUNDS);
}

static void meet(MPI_Comm comm, unsigned work_ms)
{
	for (int i = 0; i < ROUNDS; i++) {
		work(work_ms);
		MPI_Barrier(comm);
	}
}

static void *meet_in_world(void *work_ms)
{
	meet(WORLD, *(unsigned *)work_ms);
	if (rank == 1)
		MPI_Send(NULL, 0, MPI_INT, rank, 0, WORLD);
	return NULL;
}

static void *listen_until_the_end(void *unused)
{
	if (rank == 1)
		MPI_Recv(NULL, 0, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
	return unused;
}

static void run_together(void *(*here)(void *), void *(*beside)(void *), unsigned work_ms)
{
	pthread_t thread;

	pthread_create(&thread, NULL, beside, &work_ms);
	here(&work_ms);
	pthread_join(thread, NULL);
}

static void *meet_once(void *unused)
{
	work(rank == 1 ? 1000 : 0);
	MPI_Barrier(WORLD);
	return unused;
}

static void take_turns(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, meet_once, NULL);
		pthread_join(thread, NULL);
	}
}

/* It takes many time slices, so two overlap even on one core. */
static void *multiply(void *unused)
{
	const int n = 700;
	const double one = 1;
	double *a = calloc((size_t)n * n, sizeof *a);
	double *c = calloc((size_t)n * n, sizeof *c);

	dgemm_("T", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
	free(a);
	free(c);
	return unused;
}

static void multiply_in_two_pairs(void)
{
	pthread_t threads[2];

	for (int pair = 0; pair < 2; pair++) {
		for (int i = 0; i < 2; i++)
			pthread_create(&threads[i], NULL, multiply, NULL);
		for (int i = 0; i < 2; i++)
			pthread_join(threads[i], NULL);
	}
}

/* Of four ranks, 1 works for a second and 3 for longer. The first `size` ranks form one group. */
static void meet_in_groups(int size)
{
	MPI_Comm group;

	MPI_Comm_split(WORLD, rank < size, 0, &group);
	meet(group, rank == 1 ? 1000 : rank == 3 ? 1200 : 0);
}

/* As meet_in_groups(3), with messages. */
static void hear_from_rank_1(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		work(rank == 1 ? 1000 : rank == 3 ? 1200 : 0);
		for (int other = 0; rank == 1 && other < 3; other += 2)
			MPI_Send(NULL, 0, MPI_INT, other, 0, WORLD);
		if (rank % 2 == 0)
			MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
	}
}

static void *swap_messages(void *work_ms)
{
	for (int i = 0; i < ROUNDS; i++) {
		work(*(unsigned *)work_ms);
		MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 0, NULL, 0, MPI_INT, 1 - rank, 0, WORLD,
			     MPI_STATUS_IGNORE);
	}
	return NULL;
}

static void *stay_idle(void *unused)
{
	return unused;
}

/* Rank 1 alone is late, and holds up a grid of two by two. */
static void meet_in_rows_and_columns(void)
{
	MPI_Comm row;
	MPI_Comm column;

	MPI_Comm_split(WORLD, rank / 2, 0, &row);
	MPI_Comm_split(WORLD, rank % 2, 0, &column);
	for (int i = 0; i < ROUNDS; i++) {
		work(rank == 1 ? 1000 : 0);
		MPI_Barrier(row);
		MPI_Barrier(column);
	}
}

static void meet_at_fences(void)
{
	double *memory;
	MPI_Win window;

	MPI_Win_allocate(8, 8, MPI_INFO_NULL, WORLD, (void *)&memory, &window);
	for (int i = 0; i < ROUNDS; i++) {
		work(rank == 1 ? 1000 : 0);
		MPI_Win_fence(0, window);
	}
	MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
	const char *way = argv[1];
	int level = strcmp(way, "turns") == 0 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;

	MPI_Init_thread(&argc, &argv, level, &level);
	MPI_Comm_rank(WORLD, &rank);
	if (strcmp(way, "even-listener") == 0)
		run_together(meet_in_world, listen_until_the_end, 1000);
	else if (strcmp(way, "listener") == 0)
		run_together(meet_in_world, listen_until_the_end, rank == 1 ? 1300 : 300);
	else if (strcmp(way, "turns") == 0)
		take_turns();
	else if (strcmp(way, "group") == 0)
		meet_in_groups(3);
	else if (strcmp(way, "pairs") == 0)
		meet_in_groups(2);
	else if (strcmp(way, "messages") == 0)
		hear_from_rank_1();
	else if (strcmp(way, "grid") == 0)
		meet_in_rows_and_columns();
	else if (strcmp(way, "fence") == 0)
		meet_at_fences();
	else if (strcmp(way, "main-listens") == 0)
		run_together(listen_until_the_end, meet_in_world, rank == 1 ? 1300 : 300);
	else if (strcmp(way, "main-idles") == 0)
		run_together(stay_idle, swap_messages, rank == 1 ? 1000 : 0);
	else if (strcmp(way, "products") == 0 && rank == 0)
		multiply_in_two_pairs();
	return MPI_Finalize();
}
