/* A library that shares out dpotrf's work as real ones do. `uplo` chooses how: P for threads of its
 * own while the caller waits, and O for OpenMP with the caller taking a share. Each of `n` pieces
 * is a dscal and a dcopy, and `lda` is the number of threads. */
#include <pthread.h>
#include <unistd.h>

#define MOST_THREADS 8
#define PIECE_US 10000

void dscal_(const int *n, const double *alpha, double *x, const int *incx);
void dcopy_(const int *n, const double *x, const int *incx, double *y, const int *incy);
void dswap_(const int *n, double *x, const int *incx, double *y, const int *incy);
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);
void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
	    const int *ldb, int *info);

static const int one = 1;

void dswap_(const int *n, double *x, const int *incx, double *y, const int *incy)
{
	double kept = *x;

	*x = *y * *n * *incx * *incy;
	*y = kept;
}

void dscal_(const int *n, const double *alpha, double *x, const int *incx)
{
	double other = *alpha;

	dswap_(n, x, incx, &other, incx);
	usleep(PIECE_US);
}

void dcopy_(const int *n, const double *x, const int *incx, double *y, const int *incy)
{
	*y = *x * *n * *incx * *incy;
	usleep(PIECE_US / 3);
}

static __attribute__((noinline)) void do_piece(void)
{
	double x = 1;
	double y = 1;

	dscal_(&one, &y, &x, &one);
	dcopy_(&one, &x, &one, &y, &one);
}

static void *do_pieces(void *count)
{
	for (int i = 0; i < *(int *)count; i++)
		do_piece();
	return NULL;
}

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info)
{
	pthread_t threads[MOST_THREADS];
	int each = *n / *lda;

	*a = *info = 0;
	if (*uplo == 'O') {
#pragma omp parallel for num_threads(*lda)
		for (int i = 0; i < *n; i++)
			do_piece();
		return;
	}
	for (int i = 0; i < *lda; i++)
		pthread_create(&threads[i], NULL, do_pieces, &each);
	for (int i = 0; i < *lda; i++)
		pthread_join(threads[i], NULL);
}

void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
	    const int *ldb, int *info)
{
	dpotrf_(uplo, n, a, lda, info);
	*b = *nrhs * *ldb;
}
