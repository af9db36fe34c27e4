/* Commands and trace lines as people type, trim and paste them. */
#include "log_support.h"

#define START "rocblas-bench -f gemm -r f64_r --transposeA N --transposeB T -m 72 -n 56"
#define REST "-k 40 --alpha 1 --lda 72 --ldb 56 --beta 0 --ldc 80"
#define GEMM START " " REST
#define TRACED "rocblas_dgemm,N,T,72,56,40,1,"

static void expect_script(const char *log, const char *script)
{
	struct outcome outcome = bench_of(log);
	cr_expect_str_eq(outcome.out, script, "%s\ngives\n%s", log, outcome.out);
	assert_contains(outcome.err, " 0 not understood");
}

Test(log_pasted, a_command_is_found_in_what_surrounds_it)
{
	for (const char *const *log = LIST(
		     "`" GEMM "`\n", "I ran ``" GEMM "`` twice.\n", "\"./" GEMM "\"",
		     "sh -c '" GEMM "'\n", "It's `ROCBLAS_LAYER=0 " GEMM "`, isn't it?\n",
		     "me@box:~$ " GEMM "\n", "root@box:/# A=\"b c\" " GEMM " 2>&1 | tee log\n",
		     "+ " GEMM " > log\n", "| " GEMM " | 12 TFLOP/s |\n", "> > " GEMM "\n",
		     START " \\\n    " REST "\n", START " \\\r\n> " REST "\r\n",
		     "> " START "\n> " REST "\n", START " -k \\\n 40 --lda 72 --ldb 56 --ldc 80\n",
		     "rocblas-bench --function=gemm --precision d --transposeB=T --sizem 72 "
		     "--sizen=56 "
		     "--sizek 40 --ldc 80 --ldb 56 --lda 1 --lda 72\n");
	     *log; log++)
		expect_script(*log, "./" GEMM "  # calls=1\n");
}

Test(log_pasted, other_lines_do_not_join_a_command)
{
	expect_script("> " GEMM "\n> " GEMM "\n--color is on\n", "./" GEMM "  # calls=2\n");
	assert_contains(bench_of(START " \\\n" REST "\n" START " -k x\n").err, "(first at line 3)");
}

Test(log_pasted, a_typed_command_is_one_of_the_calls_that_it_logs)
{
	expect_script("$ " GEMM "\n./" GEMM "\n./" GEMM "\n", "./" GEMM "  # calls=2\n");
}

Test(log_pasted, flags_that_are_left_out_have_the_clients_defaults)
{
	expect_script(
		"rocblas-bench -f gemm_ex -r bf16_r -m 64 --compute_type s\n",
		"./rocblas-bench -f gemm_ex --transposeA N --transposeB N -m 64 -n 128 -k 128 "
		"--alpha 1 --a_type bf16_r --lda 128 --b_type bf16_r --ldb 128 --beta 0 "
		"--c_type bf16_r --ldc 128 --d_type bf16_r --ldd 128 --compute_type f32_r "
		"--algo 0 --solution_index 0 --flags 0  # calls=1\n");
	expect_script(
		"rocblas-bench -f gemm -m 900 -n 700 -k 300 --transposeB T\n",
		"./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 900 -n 700 "
		"-k 300 --alpha 1 --lda 900 --ldb 700 --beta 0 --ldc 900  # calls=1\n");
	expect_script("rocsolver-bench -f getrf_strided_batched -m 30 --batch_count 7 --perf 1\n",
		      "./rocsolver-bench -f getrf_strided_batched -r s -m 30 -n 30 --lda 30 "
		      "--strideA 900 --strideP 30 --batch_count 7 --perf 1  # calls=1\n");
}

Test(log_pasted, a_last_number_that_may_be_cut_is_read_and_flagged)
{
	const char *script = "./" GEMM "  # calls=1 may_be_cut=1\n";
	expect_script(GEMM, script);
	expect_script(TRACED "0x10,72,0x20,56,0,0x30,80", script);
	expect_script(script, script);
	assert_contains(bench_of(GEMM).err, "may be cut short");
	expect_script(GEMM " --atomics_allowed", "./" GEMM " --atomics_allowed  # calls=1\n");
	cr_assert_str_empty(bench_of(GEMM " --atomics_no").out);
}

Test(log_pasted, addresses_may_be_shortened)
{
	const char *script = "./" GEMM " --atomics_allowed  # calls=1\n";
	expect_script(TRACED "0x7f3...,72,0x,56,0,0x7f\342\200\246a0,80,atomics_allowed\n", script);
	expect_script("`" TRACED "<A>,72,...,56,0,0x****,80,atomics_allowed`\n", script);
	expect_script(TRACED "0x10,72,0x20,56,0,0x7f3\nand so on\n",
		      "./" START " -k 40 --alpha 1 --lda 72 --ldb 56 --beta 0"
		      "  # calls=1 unknown=ldc may_be_cut=1\n");
}

Test(log_pasted, rows_for_the_clients_yaml_have_no_count)
{
	expect_script(
		"- { rocblas_function: \"rocblas_dgemm\", transA: \"N\", transB: \"T\", M:   72, "
		"N: 56, K: 40, alpha: 1, beta: 0, lda: 72, ldb: 56, ldc: 80, ldd: 80, iters: 9 }\n",
		"./" GEMM "  # calls=1\n");
}
