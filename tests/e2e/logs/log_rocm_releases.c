/* What differs between releases of rocBLAS and rocSOLVER, and what later ones may bring. */
#include "log_support.h"
#include "support/subjects.h"

#define GEMM \
	"./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 72 -n 56 -k 40 " \
	"--alpha 1 --lda 72 --ldb 56 --beta 0 --ldc 80"
#define TRACED "rocblas_sgemm,N,T,72,56,40,1,0x10,72,0x20,56,0,0x30,80,atomics_not_allowed\n"
#define CREATE "rocblas_create_handle,atomics_not_allowed\n"
#define SET_MATH(mode) "rocblas_set_math_mode," mode ",atomics_not_allowed\n"
#define MODES " --atomics_not_allowed --math_mode 1"

/* The script must also read back as itself. */
static void expect_script(const char *log, const char *script)
{
	for (const char *const *text = LIST(log, script); *text; text++) {
		struct outcome outcome = bench_of(*text);
		cr_expect_str_eq(outcome.out, script, "%s\ngives\n%s", *text, outcome.out);
		assert_contains(outcome.err, " 0 not understood");
	}
}

Test(log_rocm_releases, unknown_flags_values_and_functions_come_back)
{
	for (const char *const *line = LIST(
		     GEMM " --tile 16 -32 --fast --order nchw",
		     "./rocblas-bench -f gemm_grouped -r f64_r -m 5 --group_count 3",
		     "./rocblas-bench -f gemm -r f4_r -m 5",
		     "./rocblas-bench -f nrm2_ex -n 5 --incx 1 --b_type f32_r --compute_type f32_r "
		     "--a_type e8_r",
		     "./rocsolver-bench -f potrf -r d --uplo L -n 50 --lda 50 --alg_mode 1",
		     "./rocsolver-bench -f geev -r z --left_evect V -n 40 --lda 40");
	     *line; line++)
		assert_contains(bench_of(formatted("%s\n%s \n", *line, *line)).out,
				formatted("%s  # calls=2", *line));
	const cJSON *shapes = analyze_json("shapes", "given.log");
	cr_assert_str_eq(json_string(shapes, "shapes.0.name"), "rocsolver_zgeev");
	cr_assert_eq(json_number(shapes, "shapes.0.args.n"), 40);
}

Test(log_rocm_releases, a_shell_passes_unknown_words_on_and_runs_none)
{
	write_text("rocblas-bench", "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
	write_text("script", bench_of("rocblas-bench -f new --a '$(touch x)' --b=\"it's; touch x\" "
				      "--c '`touch x`' --d '' --e \\*\n")
				     .out);
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST("sh", "-c",
					    "chmod +x rocblas-bench && sh script && ! test -e x")));
	cr_assert_str_eq(outcome.out,
			 "[-f][new][--a][$(touch x)][--b][it's; touch x][--c][`touch x`]"
			 "[--d][][--e][*]");
}

Test(log_rocm_releases, an_unknown_function_keeps_its_name_and_counts_once)
{
	const char *traced = "rocblas_dnew_batched,N,5,0x10,7,atomics_allowed\n";
	const char *bench = "./rocblas-bench -f new_batched -r f64_r -n 5";
	const char *row = "- { rocblas_function: \"rocblas_dnew_batched\", N: 5, call_count: 2 }\n";
	cr_expect_str_eq(bench_of(formatted("%s%s", traced, traced)).out,
			 "# no equivalent: rocblas_dnew_batched  # calls=2\n");
	assert_contains(bench_of(row).out, "rocblas_dnew_batched N=5  # calls=2\n");
	expect_script(formatted("%s%s\n%s%s\n%s", traced, bench, traced, bench, row),
		      formatted("%s  # calls=2\n", bench));

	const char *tree = "------- ENTER rocsolver_sgeev trace tree -------\n"
			   "rocsolver_geev_template (n: 8, shiftA: 0, lda: 9)\n";
	assert_contains(bench_of(tree).out, "rocsolver_sgeev n=8 lda=9  # calls=1\n");
	expect_script(formatted("./rocsolver-bench -f geev -r s -n 8\n%s", tree),
		      "./rocsolver-bench -f geev -r s -n 8  # calls=1\n");
}

Test(log_rocm_releases, an_unknown_key_of_a_profile_is_named)
{
	expect_script("- { rocblas_function: \"rocblas_sasum\", N: 5, incx: 1, tile: 2, "
		      "call_count: 3 }\n",
		      "./rocblas-bench -f asum -r f32_r -n 5 --incx 1  # calls=3 unknown=tile\n");
}

Test(log_rocm_releases, the_math_mode_follows_the_handle)
{
	expect_script(CREATE SET_MATH("1") TRACED GEMM "\n", GEMM MODES "  # calls=1\n");
	expect_script(CREATE SET_MATH("1") TRACED GEMM " --new 2\n",
		      GEMM MODES " --new 2  # calls=1\n");
	expect_script(CREATE CREATE SET_MATH("1") TRACED,
		      GEMM MODES "  # calls=1 unknown=math_mode\n");
	for (const char *const *log = LIST(
		     CREATE SET_MATH("1") SET_MATH("0") TRACED,
		     CREATE SET_MATH("1,is not supported") TRACED,
		     "[0] " SET_MATH("1") "[1] " TRACED,
		     CREATE SET_MATH(
			     "1") "rocblas_destroy_handle,atomics_not_allowed\n" CREATE TRACED);
	     *log; log++)
		expect_script(*log, GEMM " --atomics_not_allowed  # calls=1\n");
}

Test(log_rocm_releases, a_traced_program_keeps_its_modes)
{
	run_ok(COMMAND(.argv = steps("rocm-6/calls",
				     "create=0 math=1 atomics=1 sgemm math=0 sgemm sgemm"),
		       .traced = true));
	const char *script = analyze("bench", "--select", "rocblas*", "trace.bin").out;
	assert_contains(script, GEMM " --atomics_allowed --math_mode 1  # calls=1");
	assert_contains(script, GEMM " --atomics_allowed  # calls=2");
}

Test(log_rocm_releases, a_call_has_one_spelling_in_every_form)
{
	for (const char *const *log = LIST(TRACED, TRACED GEMM "\n", CREATE GEMM "\n",
					   TRACED GEMM " --atomics_not_allowed\n");
	     *log; log++)
		expect_script(*log, GEMM " --atomics_not_allowed  # calls=1\n");
	write_text("bench.log", GEMM "\n");
	write_text("trace.log", CREATE SET_MATH("1") TRACED);
	cr_expect_str_eq(analyze("bench", "bench.log", "trace.log").out,
			 GEMM MODES "  # calls=1\n");
	cr_expect_str_eq(analyze("bench", "trace.log", "bench.log").out,
			 GEMM MODES "  # calls=1\n");
	write_text("bench.log", GEMM " --new 2\n");
	assert_contains(analyze("bench", "bench.log", "trace.log").out,
			GEMM " --new 2  # calls=0\n");
}

Test(log_rocm_releases, lines_say_what_the_clients_need)
{
	static const char *const cases[][2] = {
		{"rocblas_dscal,50,0.25,0x10,1", "blas-bench -f scal -r f64_r --a_type f64_r "
						 "--b_type f64_r -n 50 --alpha 0.25 --incx 1"},
		{"./rocblas-bench -f scal --a_type f64_c --b_type f64_r -n 5 --alpha 2 --incx 1",
		 "blas-bench -f scal -r f64_r --a_type f64_c --b_type f64_r -n 5 --alpha 2 --incx "
		 "1"},
		{"rocblas_drot,7,0x10,1,0x20,1,0x30,0x38",
		 "blas-bench -f rot -r f64_r --a_type f64_r --b_type f64_r --c_type f64_r -n 7 "
		 "--incx 1 --incy 1"},
		{"rocblas_dtrsv,L,N,N,900,0x10,900,0x20,1",
		 "blas-bench -f trsv -r f64_r --uplo L --transposeA N --diag N -m 900 -n 900 --lda "
		 "900 "
		 "--incx 1"},
		{"rocblas_strmm,L,U,N,N,5,6,2,0x10,7,0x20,8,0x30,9",
		 "blas-bench -f trmm -r f32_r --side L --uplo U --transposeA N --diag N -m 5 -n 6 "
		 "--alpha 2 --lda 7 --ldb 8 --ldc 9 --outofplace"},
		{"./rocsolver-bench -f syevj_batched -r d --esort A --evect V --uplo L -n 24 --lda "
		 "24 "
		 "--abstol 0 --max_sweeps 9 --strideW 30 --batch_count 5",
		 "solver-bench -f syevj_batched -r d --esort A --evect V --uplo L -n 24 --lda 24 "
		 "--abstol 0 --max_sweeps 9 --strideD 30 --batch_count 5"},
		{"------- ENTER rocsolver_dlaswp trace tree -------\n"
		 "rocsolver_laswp_template (n: 8, shiftA: 0, lda: 9, k1: 1, k2: 4, incp: -2, bc: "
		 "1)",
		 "solver-bench -f laswp -r d -n 8 --lda 9 --k1 1 --k2 4 --incx -2"},
		{"./rocsolver-bench -f lasr -r s --side L --pivot T --direct B -m 6 -n 5 --lda 6",
		 "solver-bench -f lasr -r s --side L --pivot T --direct B -m 6 -n 5 --lda 6"},
	};
	for (size_t i = 0; i < COUNT(cases); i++)
		expect_script(formatted("%s\n", cases[i][0]),
			      formatted("./roc%s  # calls=1\n", cases[i][1]));
}

Test(log_rocm_releases, a_stride_that_the_client_cannot_take_is_named_unless_it_is_packed)
{
	const char *start =
		"./rocsolver-bench -f getri_outofplace_strided_batched -r s -n 20 --lda 20 "
		"--strideA 400 --strideP 20 --ldc 21";
	expect_script(formatted("%s --strideC 420 --batch_count 3\n", start),
		      formatted("%s --batch_count 3  # calls=1\n", start));
	expect_script(formatted("%s --strideC 512 --batch_count 3\n", start),
		      formatted("%s --batch_count 3  # calls=1 unknown=stridec\n", start));
}
