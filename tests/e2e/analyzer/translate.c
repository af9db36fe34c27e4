/* diag-analyze bench --dialect */
#include "support/analyzer.h"

#include <string.h>

/* The reference libraries are the judge: each C call makes one Fortran call beneath it. */
static void assert_translated_like_callees(const char *step, int expected_calls)
{
	run_ok(COMMAND(.argv = steps("layouts", step), .env = LIST("DIAGTRACE_LEVELS=2"),
		       .traced = true));
	const cJSON *report = analyze_json("bench", "--dialect", "rocm", "trace.bin");
	const cJSON *line;
	cJSON_ArrayForEach(line, json_at(report, "no_equivalent"))
		cr_assert(json_number(line, "level") == 2, "%s", json_string(line, "name"));

	cJSON *callees = cJSON_CreateObject();
	cJSON_ArrayForEach(line, json_at(report, "bench"))
		if (json_number(line, "level") == 2)
			cJSON_AddTrueToObject(callees, json_string(line, "command"));
	int matched = 0;
	cJSON_ArrayForEach(line, json_at(report, "bench")) {
		if (json_number(line, "level") == 2)
			continue;
		const char *command = json_string(line, "command");
		if (!cJSON_GetObjectItemCaseSensitive(callees, command))
			cr_assert_fail("no Fortran call gives %s, from %s", command,
				       cJSON_PrintUnformatted(line));
		matched++;
	}
	cr_assert_eq(matched, expected_calls, "%d calls", matched);
}

Test(translate, cblas_gives_the_line_of_the_fortran_call_beneath_it)
{
	assert_translated_like_callees("cblas", 48 * (2 * 22 + 2 * 26));
}

Test(translate, lapacke_gives_the_line_of_the_fortran_call_beneath_it)
{
	assert_translated_like_callees("lapacke", 24 * 2 * 22);
}

static const char *translated(const char *dialect, const char *lines)
{
	write_text("lines.txt", lines);
	struct outcome outcome = analyze("bench", "--dialect", dialect, "lines.txt");
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	return outcome.out;
}

static void assert_line(const char *dialect, const char *line, const char *expected)
{
	const char *actual = translated(dialect, formatted("%s\n", line));
	cr_expect_str_eq(actual, formatted("%s\n", expected), "%s\ngave     %sexpected %s", line,
			 actual, expected);
}

Test(translate, rocm_lines_have_the_clients_flags)
{
	assert_line(
		"rocm",
		"diag-bench sgemm --transa N --transb T --m 96 --n 80 --k 64 --alpha 1 --lda 96 "
		"--ldb 80 --beta 0 --ldc 96 --lib /opt/libopenblas.so  # calls=3",
		"./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 96 -n 80 -k 64 "
		"--alpha 1 --lda 96 --ldb 80 --beta 0 --ldc 96  # calls=3");
	assert_line(
		"rocm", "diag-bench zaxpy --n 500 --za 2,-0.5 --incx 1 --incy 1",
		"./rocblas-bench -f axpy -r f64_c -n 500 --alpha 2 --alphai -0.5 --incx 1 --incy 1"
		"  # calls=1");
	assert_line("rocm", "diag-bench dgeqrf --m 30 --n 20 --lda 32 --lwork 640",
		    "./rocsolver-bench -f geqrf -r d -m 30 -n 20 --lda 32  # calls=1");
	assert_line("rocm", "diag-bench cublasSgetrfBatched --n 8 --lda 9 --batchsize 100",
		    "./rocsolver-bench -f getrf_batched -r s -m 8 -n 8 --lda 9 --strideP 8 "
		    "--batch_count 100  # calls=1");
}

Test(translate, lt_matmul_keeps_its_epilogue)
{
	assert_line(
		"rocm",
		"diag-bench cublasLtMatmul --alpha 1 --beta 0 --transa T --transb N --m 2 --n 3 "
		"--k 4 "
		"--atype CUDA_R_16F --btype CUDA_R_16F --ctype CUDA_R_32F --dtype CUDA_R_32F "
		"--lda 5 --ldb 6 --ldc 7 --ldd 8 --batchcount 1 --stridea 0 --strideb 0 --stridec "
		"0 "
		"--strided 0 --ordera 0 --orderb 0 --orderc 0 --orderd 0 "
		"--computetype CUBLAS_COMPUTE_32F --scaletype CUDA_R_32F "
		"--epilogue CUBLASLT_EPILOGUE_RELU_BIAS",
		"hipblaslt-bench -m 2 -n 3 -k 4 --lda 5 --ldb 6 --ldc 7 --ldd 8 "
		"--stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0 --alpha 1.000000 --beta "
		"0.000000 "
		"--transA T --transB N --batch_count 1 --bias_vector --bias_source d "
		"--a_type f16_r --b_type f16_r --c_type f32_r --d_type f32_r --scale_type f32_r "
		"--compute_type f32_r --activation_type relu  # calls=1");
}

Test(translate, only_what_the_source_lacked_is_unknown)
{
	assert_line("rocm",
		    "diag-bench cublasGemmEx --transa N --transb T --m 2 --n 3 --k 4 --atype "
		    "CUDA_R_16F "
		    "--lda 5 --btype CUDA_R_16F --ldb 6 --ctype CUDA_R_32F --ldc 7 "
		    "--computetype CUBLAS_COMPUTE_32F",
		    "./rocblas-bench -f gemm_ex --transposeA N --transposeB T -m 2 -n 3 -k 4 "
		    "--a_type f16_r --lda 5 --b_type f16_r --ldb 6 --c_type f32_r --ldc 7 --d_type "
		    "f32_r "
		    "--ldd 7 --compute_type f32_r  # calls=1 unknown=alpha,beta");
	assert_line("diag", "./rocsolver-bench -f geqrf -r d -m 30 -n 20 --lda 32",
		    "diag-bench dgeqrf --m 30 --n 20 --lda 32  # calls=1");
}

Test(translate, vendors_lines_become_diag_bench_lines)
{
	assert_line(
		"diag",
		"./rocblas-bench -f axpy -r f64_c -n 500 --alpha 2 --alphai -0.5 --incx 1 --incy 1",
		"diag-bench zaxpy --n 500 --za 2,-0.5 --incx 1 --incy 1  # calls=1");
	assert_line(
		"diag",
		"./rocsolver-bench -f gesvd -r d --left_svect S --right_svect N -m 300 -n 200 "
		"--lda 300 --ldu 300 --ldv 1 --fast_alg O",
		"diag-bench dgesvd --jobu S --jobvt N --m 300 --n 200 --lda 300 --ldu 300 --ldvt 1"
		"  # calls=1");
}

Test(translate, calls_already_in_the_dialect_stay_as_they_are)
{
	const char *own =
		"diag-bench dpotrf --uplo L --n 4 --lda 4 --lib /opt/liblapack.so  # calls=2";
	const char *amd = "./rocsolver-bench -f potrf -r d --uplo L -n 4 --lda 4  # calls=2";
	assert_line("diag", own, own);
	assert_line("rocm", amd, amd);
}

Test(translate, calls_that_give_one_line_add_up)
{
	assert_line("rocm",
		    "diag-bench dpotrf --uplo L --n 4 --lda 4  # calls=2\n"
		    "diag-bench cusolverDnDpotrf --uplo L --n 4 --lda 4 --lwork 9  # calls=3",
		    "./rocsolver-bench -f potrf -r d --uplo L -n 4 --lda 4  # calls=5");
}

Test(translate, a_call_with_no_equivalent_is_a_comment)
{
	const char *out = translated("rocm", "diag-bench dgesdd --jobz N --m 9 --n 8  # calls=4\n");
	cr_assert(strstr(out, "# no equivalent: dgesdd jobz=N m=9 n=8") == out, "%s", out);
	assert_contains(out, "# calls=4\n");
}
