/* Transforms of known shapes. checks/shapes.py lists them too. */
#include <cufftXt.h>

#include "device_arrays.h"

#define ARRAY_BYTES (1 << 20)

int main(void)
{
	cufftHandle plan;
	size_t work_size;

	use_first_device();

	void *in = device_zeros(ARRAY_BYTES);
	void *out = device_zeros(ARRAY_BYTES);

	SUCCEED(cufftPlan1d(&plan, 1024, CUFFT_C2C, 8));
	SUCCEED(cufftExecC2C(plan, in, out, CUFFT_INVERSE));
	SUCCEED(cufftDestroy(plan));

	SUCCEED(cufftPlan3d(&plan, 16, 24, 40, CUFFT_D2Z));
	SUCCEED(cufftExecD2Z(plan, in, in));
	SUCCEED(cufftDestroy(plan));

	SUCCEED(cufftPlanMany(&plan, 2, (int[]){6, 10}, (int[]){6, 16}, 2, 200, (int[]){6, 10}, 1,
			      60, CUFFT_Z2Z, 3));
	SUCCEED(cufftExecZ2Z(plan, in, out, CUFFT_FORWARD));
	SUCCEED(cufftDestroy(plan));

	SUCCEED(cufftCreate(&plan));
	SUCCEED(cufftXtMakePlanMany(plan, 1, (long long[]){256}, NULL, 1, 1, CUDA_C_16F, NULL, 1, 1,
				    CUDA_C_16F, 4, &work_size, CUDA_C_16F));
	SUCCEED(cufftXtExec(plan, in, out, CUFFT_FORWARD));
	SUCCEED(cufftDestroy(plan));
	SUCCEED(cuCtxSynchronize());
	return 0;
}
