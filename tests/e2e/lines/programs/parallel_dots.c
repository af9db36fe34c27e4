/* An extension module's parallel loop: each of three threads calls ddot with the given length. */
#include <pthread.h>

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);

static const double one = 1;
static pthread_barrier_t both_regions;

void parallel_dots(int n)
{
#pragma omp parallel num_threads(3)
	cblas_ddot(n, &one, 0, &one, 0);
}

__attribute__((constructor)) static void set_up(void)
{
	pthread_barrier_init(&both_regions, NULL, 6);
}

/* Two threads call this, and the calls are made while both regions are running. */
void overlapping_dots(int n)
{
#pragma omp parallel num_threads(3)
	{
		pthread_barrier_wait(&both_regions);
		cblas_ddot(n, &one, 0, &one, 0);
		pthread_barrier_wait(&both_regions);
	}
}

static void *dot_with_length(void *n)
{
	cblas_ddot(*(int *)n, &one, 0, &one, 0);
	return NULL;
}

void dot_on_own_thread(int n)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, dot_with_length, &n) == 0)
		pthread_join(thread, NULL);
}
