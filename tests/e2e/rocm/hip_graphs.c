/* What HIP's graphs replay. */
#include "cuda/cuda_support.h"
#include "support/summaries.h"

Test(hip_graphs, a_captured_call_counts_when_it_is_replayed)
{
	for (const char *const *mode =
		     LIST("DIAGTRACE_MODE=trace", SUMMARY, "DIAGTRACE_INCLUDE=rocblas");
	     *mode; mode++) {
		run_both(COMMAND(.argv = steps("rocm-6/calls",
					       "create=0 stream gemm=96 capture gemm=96 gemm=96 "
					       "end-capture graph graph graph capture gemm=96 "
					       "end-capture"),
				 .env = LIST(*mode)));
		assert_number(top_node("trace.bin", "rocblas_dgemm"), "calls", 7);
		assert_contains(analyze("bench", "trace.bin").out, " calls=7 ");
		cr_assert_null(json_find(analyze_json("shapes", "trace.bin"), "caveats"));
	}
}
