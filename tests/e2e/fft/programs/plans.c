/* Plans and runs transforms through FFTW's C interface. The argument chooses which. */
#include <fftw3.h>
#include <stdio.h>
#include <string.h>

#define COUNT 4096

static _Alignas(64) double a[2 * COUNT], b[2 * COUNT];
static _Alignas(64) float single[2 * COUNT];
static fftw_complex *const x = (fftw_complex *)a;
static fftw_complex *const y = (fftw_complex *)b;

static void run_once(fftw_plan plan)
{
	for (int i = 0; i < 2 * COUNT; i++)
		a[i] = i % 7;
	fftw_execute(plan);
	printf("%.6f %.6f\n", a[1], b[1]);
	fftw_destroy_plan(plan);
}

/* MKL has all of these too. */
static void common_plans(void)
{
	run_once(fftw_plan_dft_1d(64, x, y, FFTW_FORWARD, FFTW_ESTIMATE));
	run_once(fftw_plan_dft_3d(4, 6, 8, x, x, FFTW_BACKWARD, FFTW_ESTIMATE));
	run_once(fftw_plan_dft_r2c_2d(6, 10, a, x, FFTW_ESTIMATE));
	run_once(fftw_plan_many_dft_c2r(1, (int[]){16}, 5, x, NULL, 1, 9, b, NULL, 1, 16,
					FFTW_ESTIMATE));
	run_once(fftw_plan_many_dft(2, (int[]){4, 6}, 3, x, (int[]){4, 8}, 2, 100, y, NULL, 3, 1,
				    FFTW_FORWARD, FFTW_ESTIMATE));
	fftwf_complex *data = (fftwf_complex *)single;
	fftwf_plan plan = fftwf_plan_dft(2, (int[]){8, 4}, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
	fftwf_execute_dft(plan, data, data);
	fftwf_destroy_plan(plan);
}

static void rare_plans(void)
{
	run_once(fftw_plan_r2r_2d(5, 7, a, b, FFTW_REDFT10, FFTW_DHT, FFTW_ESTIMATE));
	run_once(fftw_plan_guru64_dft(1, (fftw_iodim64[]){{8, 1, 6}}, 3,
				      (fftw_iodim64[]){{2, 8, 1}, {1, 77, 77}, {3, 16, 2}}, x, y,
				      FFTW_BACKWARD, FFTW_ESTIMATE | FFTW_UNALIGNED));
	run_once(fftw_plan_guru_split_dft_r2c(1, (fftw_iodim[]){{12, -1, 1}}, 0, NULL, a + 11, b,
					      b + 100, FFTW_ESTIMATE));
	run_once(fftw_plan_dft(0, NULL, x, y, FFTW_FORWARD, FFTW_ESTIMATE));
	fftw_init_threads();
	fftw_plan_with_nthreads(2);
	run_once(fftw_plan_dft_1d(32, x, y, FFTW_FORWARD, FFTW_ESTIMATE));
}

static __attribute__((noinline)) void repeat(fftw_plan plan, int count)
{
	for (volatile int i = 0; i < count; i++)
		fftw_execute_dft(plan, x, y);
}

/* One call site sees plans take turns, and new plans at the addresses of old ones. */
static void plans_in_turn(void)
{
	fftw_plan kept = fftw_plan_dft_1d(8, x, y, FFTW_FORWARD, FFTW_ESTIMATE);
	fftw_plan last = NULL;
	int reused = 0;
	for (int n = 9; n < 20; n++) {
		fftw_plan plan = fftw_plan_dft_1d(n, x, y, FFTW_FORWARD, FFTW_ESTIMATE);
		reused += plan == last;
		repeat(plan, 100 * n);
		repeat(kept, 10);
		repeat(plan, n);
		fftw_destroy_plan(plan);
		last = plan;
	}
	fprintf(stderr, "%s\n", reused ? "reused" : "fresh");
}

int main(int argc, char **argv)
{
	const char *choice = argc > 1 ? argv[1] : "";
	if (strcmp(choice, "common") == 0)
		common_plans();
	else if (strcmp(choice, "rare") == 0)
		rare_plans();
	else if (strcmp(choice, "turns") == 0)
		plans_in_turn();
	else if (strcmp(choice, "no-wisdom") == 0)
		return fftw_plan_dft_1d(8, x, y, FFTW_FORWARD, FFTW_WISDOM_ONLY) != NULL;
	else
		return fftw_plan_dft_c2r_2d(8, 8, x, b, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT) !=
		       NULL;
	return 0;
}
