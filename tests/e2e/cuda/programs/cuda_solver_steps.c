/* Steps that call cuSOLVER. */
#include "cuda_steps.h"

#include <cusolverDn.h>

static cusolverDnHandle_t handle;

void start_solver(void)
{
	SUCCEED(cusolverDnCreate(&handle));
}

STEP(configure)
{
	SUCCEED(cusolverDnSetStream(handle, stream));
	SUCCEED(cusolverDnSetMathMode(handle, CUSOLVER_FP32_EMULATED_BF16X9_MATH));
	SUCCEED(cusolverDnSetDeterministicMode(handle, CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS));
}

STEP(query_workspace)
{
	int size = 0;

	SUCCEED(cusolverDnDgetrf_bufferSize(handle, 3, 3, on_device->c, 4, &size));
	printf("%d\n", size);
}

/* Prints the diagonal of U, which is 2 3 4. */
STEP(factor)
{
	static const double columns[3][4] = {{2, 4, 8}, {1, 5, 13}, {1, 3, 11}};
	double *lu = memcpy(device_contents(on_device->c), columns, sizeof(columns));

	SUCCEED(cusolverDnDgetrf(handle, 3, 3, on_device->c, 4, on_device->workspace, NULL,
				 &on_device->info));
	printf("%g %g %g\n", lu[0], lu[5], lu[10]);
}

const struct step solver_steps[] = {
	{"solver_options", configure},
	{"getrf_size", query_workspace},
	{"getrf", factor},
	{0},
};
