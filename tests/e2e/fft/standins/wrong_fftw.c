/* An FFTW whose every transform of two points forgets to subtract. */
#include <stddef.h>

static double *input, *output;

void *fftw_plan_guru64_dft(int rank, const void *dims, int loops, const void *batch, double *in,
			   double *out, int sign, unsigned flags)
{
	(void)rank, (void)dims, (void)loops, (void)batch, (void)sign, (void)flags;
	input = in;
	output = out;
	return in;
}

void fftw_execute(void *plan)
{
	(void)plan;
	for (size_t i = 0; i < 4; i++)
		output[i] = input[i % 2] + input[2 + i % 2];
}

void fftw_destroy_plan(void *plan)
{
	(void)plan;
}
