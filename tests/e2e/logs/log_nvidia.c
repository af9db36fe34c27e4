/* cuBLAS's and cuSOLVER's own logs of a PyTorch script on an H100. Among other things it multiplied
 * row-major 96x160 and 160x48 floats, made six bfloat16 products of 32x40 and 40x24, and factorised
 * and solved a double system of order 80 with three right-hand sides. */
#include "log_support.h"

#include <string.h>

#define CUBLAS_LOG sample_log("cublas")
#define CUSOLVER_LOG sample_log("cusolver")

Test(log_nvidia, rebuilds_cublas_calls)
{
	struct outcome outcome = analyze("bench", CUBLAS_LOG);
	assert_contains(
		outcome.out,
		"diag-bench cublasSgemm --transa N --transb N --m 48 --n 96 --k 160 --lda 48 "
		"--ldb 160 --ldc 48 --math_mode CUBLAS_DEFAULT_MATH  # calls=1 "
		"unknown=alpha,beta,pointer_mode\n");
	assert_contains(outcome.out,
			"--m 24 --n 32 --k 40 --atype CUDA_R_16BF --lda 24 --stridea 960 ");
	assert_contains(outcome.out,
			"--stridec 768 --batchcount 6 --computetype CUBLAS_COMPUTE_32F ");
	cr_assert_eq(count_occurrences(outcome.out, "cublasDtrsm --side L "), 2);
	cr_assert_eq(count_occurrences(outcome.out, "\n"), 8);
	size_t blocks = count_occurrences(read_file(CUBLAS_LOG, NULL), ") called:");
	assert_contains(outcome.err, formatted("%zu records used, 0 not understood", blocks));
}

Test(log_nvidia, groups_cublas_calls_by_handle)
{
	const cJSON *calls = parse_json_lines(
		analyze("calls", "--format", "json", "--select", "cublasSgemm", CUBLAS_LOG).out);
	cr_assert_str_eq(json_string(calls, "0.handle"), "0x23b02840");
	cr_assert_str_eq(json_string(calls, "0.args.stream"), "0x0");
	cr_assert_eq(json_number(calls, "0.pid"), 958);
	assert_contains(analyze("profile", "--by", "handle", CUBLAS_LOG).out,
			"handle 0x23b02840\n");
}

Test(log_nvidia, keeps_interleaved_ranks_apart)
{
	const char *script =
		"paste -d '\\n' <(sed 's/^/0: /' \"$0\") <(echo; sed 's/^/1: /' \"$0\") >ranks.log";
	run_ok(COMMAND(.argv = LIST("bash", "-c", script, CUBLAS_LOG)));
	cr_assert_eq(count_occurrences(analyze("bench", "ranks.log").out, "# calls=2 "), 8);
}

Test(log_nvidia, counts_a_cusolver_call_once_though_another_serves_it)
{
	struct outcome outcome = analyze("bench", CUSOLVER_LOG);
	cr_assert_eq(count_occurrences(outcome.out, "\n"), 2);
	assert_contains(outcome.out, "diag-bench cusolverDnDgetrf --m 80 --n 80 --lda 80 ");
	assert_contains(outcome.out,
			"diag-bench cusolverDnXpotrf --uplo L --n 80 --datatypea CUDA_R_64F ");
}

Test(log_nvidia, reads_cusolver_letters_and_functions_logged_without_a_precision)
{
	const char *log = "[2026-01-31 12:00:00][cusolverDn][7][Api][cusolverDnDgesvd] handle=0x1 "
			  "jobu=83 jobvt=78 m=30 n=20 "
			  "A=0x10 lda=30 SS=0x10 U=0x10 ldu=30 VT=0x10 ldvt=20 Work=0x10 Lwork=99 "
			  "rwork=0x10 info=0x20\n"
			  "[2026-01-31 12:00:00][cusolverDn][7][Api][cusolverDnXsyevd_legacy] "
			  "handle=0x1 JOBZ=1 uplo=1 n=8 "
			  "d_A=0x10 lda=8 d_W=0x10 pBuffer=0x10 lwork=77 d_info=0x20\n";
	const char *script = bench_of(log).out;
	assert_contains(script, "cusolverDnDgesvd --jobu S --jobvt N --m 30 --n 20 --lda 30 --ldu "
				"30 --ldvt 20 --lwork 99 ");
	assert_contains(script, "cusolverDnXsyevd --jobz CUSOLVER_EIG_MODE_VECTOR --uplo U --n 8 "
				"--lda 8  # calls=1 unknown=datatypea,");
}

/* A value is known, left off or flagged, and never silently shortened. */
static void assert_no_wrong_value(const char *path, const char *from, size_t length)
{
	const char *log = strstr(read_file(path, NULL), from);
	const char *whole = analyze("bench", path).out;
	size_t commands = 0;
	for (size_t cut = strlen(from); cut < length; cut += PREFIXES_PER_RUN) {
		char *script = bench_of_prefixes(log, cut, strnlen(log, length));

		for (char *line = strtok(script, "\n"); line; line = strtok(NULL, "\n"), commands++)
			if (!strstr(line, " may_be_cut=1"))
				assert_contains(
					whole,
					formatted("%.*s", (int)strcspn(line, "#") - 1, line));
	}
	cr_assert_gt(commands, 0);
}

Test(log_nvidia, flags_a_last_number_that_may_be_cut)
{
	const char *script =
		bench_after("grep -A14 'cublasSgemm_v2(' | head -n 15 | head -c -2", CUBLAS_LOG)
			.out;
	assert_contains(rest_of_line(script, " --ldc 4  # calls=1 "), "may_be_cut=1");
	assert_contains(bench_after("grep -m1 'Dgetrf]' | tr -d '\\n'", CUSOLVER_LOG).out,
			"may_be_cut=1");
}

Test(log_nvidia, a_cut_record_gives_no_wrong_command)
{
	assert_no_wrong_value(CUBLAS_LOG, "I! cuBLAS (v13.1.0) function cublasStatus_t cublasSgemm",
			      1000);
	assert_no_wrong_value(CUSOLVER_LOG, "[cusolverDn][1004][Api][cusolverDnDgetrf]", 500);
}
