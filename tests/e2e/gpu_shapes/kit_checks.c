/* Those of the kit's checks of shapes that the stand-ins can serve. */
#include "cuda/cuda_support.h"

Test(gpu_shapes_kit, checks_pass_on_the_stand_ins)
{
	require_cuda_file("cuda-shapes/standins/libcufft.so.12");
	require_cuda_file("cuda-shapes/standins/libnccl.so.2");

	const char *folders =
		formatted("LD_LIBRARY_PATH=%s:%s:%s", program_path("cuda-shapes/standins"),
			  program_path("cuda/strict"), program_path("cuda"));
	struct outcome outcome =
		run(COMMAND(.argv = LIST("python3", build_path("gpu-kit/run.py"), "--output",
					 "results", "--only", "shapes/ffts", "shapes/collectives",
					 "shapes/narrow"),
			    .env = LIST(folders)));

	cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
	assert_contains(outcome.out, "ran scalar fast bias rows blocks mxfp8 fp4");
	assert_contains(outcome.out, "3 passed");
}
