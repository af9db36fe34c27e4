/* Gaussian-process regression: fits noisy samples of a sine with several length scales, keeps the
 * likeliest, and predicts with it. An ordinary LAPACK client that knows nothing of diagtrace. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b,
	    const int *ldb, int *info, size_t uplo_length);
void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a,
	    const int *lda, const double *x, const int *incx, const double *beta, double *y,
	    const int *incy, size_t trans_length);
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

enum {
	SAMPLES = 800,
	QUERIES = 2000,
};

static const int samples = SAMPLES, queries = QUERIES, one = 1;
static const double span = 10, noise = 0.1;
static double sample_x[SAMPLES], sample_y[SAMPLES], weights[SAMPLES];

static double kernel(double a, double b, double scale)
{
	return exp(-0.5 * pow((a - b) / scale, 2));
}

static void draw_samples(void)
{
	unsigned short seed[3] = {1, 2, 3};

	for (int i = 0; i < SAMPLES; i++) {
		sample_x[i] = span * erand48(seed);
		sample_y[i] = sin(sample_x[i]) + noise * sqrt(12) * (erand48(seed) - 0.5);
	}
}

/* Sets the weights, and returns the log likelihood up to a constant. */
static double fit(double scale)
{
	static double covariance[SAMPLES][SAMPLES];
	int info;

	for (int j = 0; j < SAMPLES; j++) {
		for (int i = j; i < SAMPLES; i++)
			covariance[j][i] = kernel(sample_x[i], sample_x[j], scale);
		covariance[j][j] += noise * noise;
		weights[j] = sample_y[j];
	}
	dposv_("L", &samples, &one, covariance[0], &samples, weights, &samples, &info, 1);
	if (info != 0) {
		fprintf(stderr, "gp: dposv failed with info = %d\n", info);
		exit(EXIT_FAILURE);
	}

	double likelihood = -0.5 * ddot_(&samples, sample_y, &one, weights, &one);
	for (int j = 0; j < SAMPLES; j++)
		likelihood -= log(covariance[j][j]);
	return likelihood;
}

static double prediction_error(double scale)
{
	static double covariance[SAMPLES][QUERIES], error[QUERIES];
	const double alpha = 1, beta = -1;

	for (int i = 0; i < QUERIES; i++) {
		double x = span * i / QUERIES;

		error[i] = sin(x);
		for (int j = 0; j < SAMPLES; j++)
			covariance[j][i] = kernel(x, sample_x[j], scale);
	}
	dgemv_("N", &queries, &samples, &alpha, covariance[0], &queries, weights, &one, &beta,
	       error, &one, 1);
	return sqrt(ddot_(&queries, error, &one, error, &one) / QUERIES);
}

int main(void)
{
	static const double scales[] = {0.5, 1, 2, 4, 8};
	double best_scale = 0, best_likelihood = -INFINITY;

	draw_samples();
	for (size_t i = 0; i < sizeof(scales) / sizeof(*scales); i++) {
		double likelihood = fit(scales[i]);

		if (likelihood > best_likelihood) {
			best_likelihood = likelihood;
			best_scale = scales[i];
		}
	}
	fit(best_scale);
	printf("length scale %g, rms error %.4f\n", best_scale, prediction_error(best_scale));
	return 0;
}
