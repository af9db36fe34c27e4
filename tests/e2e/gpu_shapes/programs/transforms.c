/* cuFFT's plans of each kind, and their executions. */
#include <cufftXt.h>

#include "support/programs/guard_page.h"
#include "support/programs/steps.h"

#define INTS(...) (int *)before_guard_page((int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}))

static cufftHandle plan;
static size_t work_size;
static char arrays[2];
static void *const in = &arrays[0];
static void *const out = &arrays[1];

/* Each plan gets the number that the last one had. */
STEP(simple)
{
	cufftPlan1d(&plan, 1024, CUFFT_C2C, 8);
	cufftExecC2C(plan, in, out, CUFFT_FORWARD);
	cufftSetStream(plan, (cudaStream_t)0x5100);
	cufftExecC2C(plan, in, in, CUFFT_INVERSE);
	cufftDestroy(plan);
	cufftExecC2C(plan, in, out, CUFFT_FORWARD);

	cufftPlan3d(&plan, 4, 6, 10, CUFFT_D2Z);
	cufftExecD2Z(plan, in, in);
	cufftDestroy(plan);

	cufftCreate(&plan);
	cufftMakePlan2d(plan, 12, 20, CUFFT_C2R, &work_size);
	cufftExecC2R(plan, in, out);
	cufftDestroy(plan);
}

STEP(advanced)
{
	cufftPlanMany(&plan, 2, INTS(6, 10), INTS(6, 16), 2, 200, INTS(6, 10), 1, 60, CUFFT_Z2Z, 3);
	cufftExecZ2Z(plan, in, out, CUFFT_FORWARD);
	cufftDestroy(plan);

	/* These rows have the padding that only a transform in place needs. */
	cufftPlanMany(&plan, 1, INTS(10), INTS(12), 1, 12, INTS(6), 1, 6, CUFFT_R2C, 5);
	cufftExecR2C(plan, in, in);
	cufftExecR2C(plan, in, out);
	cufftDestroy(plan);

	/* With no embedding, the strides are ignored. */
	cufftCreate(&plan);
	cufftMakePlanMany64(plan, 1, (long long[]){96}, NULL, 7, 0, NULL, 7, 0, CUFFT_C2C, 2,
			    &work_size);
	cufftExecC2C(plan, in, out, CUFFT_FORWARD);
	cufftDestroy(plan);

	cufftCreate(&plan);
	cufftXtMakePlanMany(plan, 2, (long long[]){16, 32}, NULL, 1, 1, CUDA_R_16F, NULL, 1, 1,
			    CUDA_C_16F, 4, &work_size, CUDA_C_16F);
	cufftXtExec(plan, in, out, CUFFT_FORWARD);
	cufftDestroy(plan);
}

STEP(failing)
{
	cufftPlanMany(&plan, 2, INTS(6, 10), NULL, 1, 0, NULL, 1, 0, CUFFT_D2Z, 3);
	cufftPlanMany(&plan, 9, INTS(6), NULL, 1, 0, NULL, 1, 0, CUFFT_D2Z, 3);
	cufftPlanMany(&plan, 2, NULL, NULL, 1, 0, NULL, 1, 0, CUFFT_D2Z, 3);
}

int main(__attribute__((unused)) int argc, char **argv)
{
	static const struct step steps[] = {
		{"simple", simple}, {"advanced", advanced}, {"failing", failing}, {0}};

	return take_steps(steps, argv);
}
