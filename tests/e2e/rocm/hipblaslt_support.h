/* What the tests of hipBLASLt's logs and of its tracing share. */
#ifndef DIAGTRACE_TEST_HIPBLASLT_SUPPORT_H
#define DIAGTRACE_TEST_HIPBLASLT_SUPPORT_H

#include "support/harness.h"

/* A product of a transposed A and a plain B, with m = 48, n = 32 and k = 64. */
#define SIZES "-m 48 -n 32 -k 64 --lda 72 --ldb 80 --ldc 56 --ldd 88"
#define ONE_PRODUCT \
	"hipblaslt-bench " SIZES " --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0 " \
	"--alpha 0.500000 --beta 0.000000 --transA T --transB N --batch_count 1"
#define TYPES(input, output) \
	" --a_type " input " --b_type " input " --c_type " output " --d_type " output \
	" --scale_type f32_r"
#define FLOAT_PRODUCT ONE_PRODUCT TYPES("f32_r", "f32_r") " --compute_type f32_r"

/* Fails unless the client of each release that the pattern matches takes every line. */
static inline void assert_hipblaslt_takes(const char *releases, const char *script)
{
	const char *check = "rm -rf hipblaslt-bench; mkdir hipblaslt-bench;"
			    "cp \"$0\"/hipblaslt-bench/$1.tsv hipblaslt-bench;"
			    "cp \"$0\"/check_lines.py .; \"$2\" -B check_lines.py";
	run_ok(COMMAND(.argv = LIST("sh", "-ec", check, source_path("tests/clients"), releases,
				    require_command("python3", "python3")),
		       .input = script));
}

#endif
