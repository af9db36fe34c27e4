/* What the tests of cuDNN share. */
#ifndef DIAGTRACE_TEST_CUDNN_SUPPORT_H
#define DIAGTRACE_TEST_CUDNN_SUPPORT_H

#include "cuda/cuda_support.h"

#include <unistd.h>

/* The convolution that most steps of cudnn/steps make, less its channels and layouts. */
#define WINDOW \
	" spatial_dim=2 n=2 in_d=1 in_h=20 in_w=30 k=6 fil_d=1 fil_h=3 fil_w=5 out_d=1 out_h=10" \
	" out_w=9 pad_d=0 pad_h=1 pad_w=2 stride_d=1 stride_h=2 stride_w=3 dilation_d=1" \
	" dilation_h=1 dilation_w=2 mode=CUDNN_CROSS_CORRELATION computetype=CUDNN_DATA_FLOAT"

static inline const char *device_standin(void)
{
	return require_cuda_file("cudnn/libcudnn_device.so");
}

/* The stand-in driver, without the stand-in cuDNN that lies beside it. */
static inline const char *driver_path(void)
{
	if (!file_exists("libcuda.so.1"))
		cr_assert(symlink(require_cuda_file("cuda/libcuda.so.1"),
				  scratch_path("libcuda.so.1")) == 0);
	return formatted("LD_LIBRARY_PATH=%s", scratch_folder());
}

/* Checks that tracing changes neither the statuses nor the last errors that the steps print. */
static inline void trace_cudnn(const char *words)
{
	require_cuda_file("cudnn/steps");
	struct command command = COMMAND(.argv = steps("cudnn/steps", words));
	const char *untraced = run_ok(command).out;
	command.traced = true;
	cr_assert_str_eq(run_ok(command).out, untraced);
}

#endif
