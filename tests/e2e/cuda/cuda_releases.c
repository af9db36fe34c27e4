/* Releases of NVIDIA's libraries other than the one that the catalog was extracted from. */
#include "cuda_support.h"

static void call_in(const char *soname, const char *steps, const char *setting, const char *output)
{
	const char *library = require_cuda_file(formatted("cuda/other-releases/%s", soname));

	expect_output(on_standins("lookup", formatted("open=%s %s", library, steps), LIST(setting)),
		      output);
}

/* The numbers are those of NCCL_VERSION in nccl.h. */
Test(cuda_releases, nccls_version_in_both_numberings)
{
	static const char *const cases[][2] = {
		{"2708", "2.7.8"}, {"2804", "2.8.4"}, {"20906", "2.9.6"}, {"22809", "2.28.9"}};

	for (size_t i = 0; i < COUNT(cases); i++) {
		call_in("libnccl.so.2", "dlsym=ncclGroupStart call",
			formatted("STANDIN_NCCL_VERSION=%s", cases[i][0]), "0\n");
		cr_assert_str_eq(version_of("libnccl.so"), cases[i][1]);
	}
}

Test(cuda_releases, asking_cudnn_8_for_an_engine_that_it_lacks_is_no_failure)
{
	call_in("libcudnn.so.8", "dlsym=cudnnBackendFinalize call", NULL, "9\n");
	cr_assert_eq(analyze("check", "trace.bin").status, 0);
	call_in("libcudnn.so.8", "dlsym=cudnnBackendFinalize call", "STANDIN_CUDNN_STATUS=4",
		"4\n");
	cr_assert_eq(analyze("check", "trace.bin").status, 1);
}

Test(cuda_releases, a_copy_of_a_later_driver)
{
	call_in("libcuda.so.1", "dlsym=cuMemcpyWithAttributesAsync upload", NULL, "0\n");
	assert_calls(read_calls("trace.bin"), "cuMemcpyWithAttributesAsync bytes=24");
}
