/* The logs of rocBLAS, rocSOLVER and hipBLASLt, and cuBLASLt's, which are laid out like the last.
 */
#include "log_support.h"
#include "support/subjects.h"

#include <string.h>

#define GEMM \
	"./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 720 -n 560 -k 400 " \
	"--alpha 1 --lda 720 --ldb 560 --beta 0 --ldc 728"
#define TRACED_GEMM "rocblas_sgemm,N,T,720,560,400,1,0x10,720,0x20,560,0,0x30,728"
#define GETRF_TREE(letter, rows) \
	"------- ENTER rocsolver_" letter "getrf trace tree -------\n" \
	"rocsolver_getrf_template (m: " rows ", n: 8, shiftA: 0, lda: 99, shiftP: 0, bc: 1)\n"

static const char *filtered(const char *filter, const char *text)
{
	return run_ok(COMMAND(.argv = LIST("sh", "-c", filter), .input = text)).out;
}

static const char *text_of(const char *name)
{
	return read_file(sample_log(name), NULL);
}

/* What we add to a vendor's line for the sake of one release of the client or another. */
#define WITHOUT_ADDITIONS \
	"sed -E 's/ --(atomics_allowed|outofplace)//g; s/ -r f64_. --a_type/ --a_type/; " \
	"s/ -m ([0-9]+) -n \\1 --lda/ -n \\1 --lda/' | "

/* Fails unless the log gives the same script as a vendor's bench lines, with their counts. */
static void assert_gives(const char *log, const char *bench_lines)
{
	struct outcome outcome = bench_of(log);
	assert_contains(outcome.err, " 0 not understood");
	cr_assert_str_eq(filtered(WITHOUT_ADDITIONS "sed 's/ total=.*//' | sort", outcome.out),
			 filtered(WITHOUT_ADDITIONS
				  "sed 's/i_r32/i32_r/g' | tr -s ' ' | sort | uniq -c | "
				  "sed -E 's/^ *([0-9]+) (.*)/\\2  # calls=\\1/' | sort",
				  bench_lines));
}

Test(log_rocm, rocblas_trace_gives_the_lines_that_rocblas_logs)
{
	assert_gives(text_of("rocblas-trace"), text_of("rocblas-bench"));
	assert_gives(text_of("rocblas-bench"), text_of("rocblas-bench"));
}

Test(log_rocm, a_call_in_three_forms_counts_once)
{
	const char *bench = text_of("rocblas-bench");
	assert_gives(
		formatted("%s%s%s", text_of("rocblas-trace"), bench, text_of("rocblas-profile")),
		bench);
	cr_assert_str_eq(
		analyze("bench", sample_log("rocblas-bench"), sample_log("rocblas-trace")).out,
		analyze("bench", sample_log("rocblas-trace")).out);
	assert_gives("[0] " TRACED_GEMM "\n[1] " GEMM "\n", GEMM "\n" GEMM "\n");
}

Test(log_rocm, a_profile_does_not_know_other_scalars)
{
	const char *script = analyze("bench", sample_log("rocblas-profile")).out;
	assert_contains(script, GEMM " --atomics_allowed  # calls=2\n");
	assert_contains(script, "-k 32 --a_type i8_r");
	assert_contains(
		script,
		"--solution_index -17 --flags 8 --atomics_allowed  # calls=1 unknown=alpha\n");
	assert_contains(script, "--incx -2 --atomics_not_allowed  # calls=1\n");
	cr_assert_str_eq(
		bench_of("{ rocblas_function: \"rocblas_strsv\", uplo: \"U\", transA: \"T\", "
			 "diag: \"N\", M: 12, lda: 13, incx: 1, call_count: 31 }\n")
			.out,
		"./rocblas-bench -f trsv -r f32_r --uplo U --transposeA T --diag N -m 12 -n 12 "
		"--lda 13 "
		"--incx 1  # calls=31\n");
}

Test(log_rocm, old_spellings_come_back_in_the_present_one)
{
	static const char *const cases[][2] = {
		{"rocblas_dtrsv,122,111,131,12,0x10,13,0x20,1\n"
		 "./rocblas-bench -f trsv -r d --uplo L --transposeA N --diag N -m 12 --lda 13 "
		 "--incx 1",
		 "./rocblas-bench -f trsv -r f64_r --uplo L --transposeA N --diag N -m 12 -n 12 "
		 "--lda 13 --incx 1"},
		{"rocblas_gemm_ex,111,112,2,3,4,1,0x10,f16_r,5,0x20,f16_r,6,0,0x30,f16_r,7,0x30,"
		 "f16_r,7,f32_r,0,0,0,0,0",
		 "./rocblas-bench -f gemm_ex --transposeA N --transposeB T -m 2 -n 3 -k 4 "
		 "--alpha 1 --a_type f16_r --lda 5 --b_type f16_r --ldb 6 --beta 0 --c_type f16_r "
		 "--ldc 7 --d_type f16_r --ldd 7 --compute_type f32_r --algo 0 --solution_index 0 "
		 "--flags 0"},
		{"rocblas_strmm,L,U,N,N,5,6,2,0x10,7,0x20,8,atomics_allowed\n"
		 "./rocblas-bench -f trmm -r f32_r --side L --uplo U --transposeA N --diag N -m 5 "
		 "-n 6 --alpha 2 --lda 7 --ldb 8",
		 "./rocblas-bench -f trmm -r f32_r --side L --uplo U --transposeA N --diag N -m 5 "
		 "-n 6 --alpha 2 --lda 7 --ldb 8"},
		/* The trace line lacks the count. */
		{"rocblas_zher2_batched,U,9,(1,0),0,0x10,1,0x20,2,0x30,10,atomics_allowed\n"
		 "./rocblas-bench -f her2_batched -r f64_c --uplo U -n 9 --alpha 1 --incx 1 "
		 "--incy 2 --lda 10 --batch_count 6",
		 "./rocblas-bench -f her2_batched -r f64_c --uplo U -n 9 --alpha 1 --incx 1 "
		 "--incy 2 --lda 10 --batch_count 6"},
		{"./rocsolver-bench -f getrs_strided_batched -r s --transposeA T -m 9 -n 2 "
		 "--lda 10 --bsa 90 --bsp 9 --ldb 11 --bsb 22 --batch 4",
		 "./rocsolver-bench -f getrs_strided_batched -r s --trans T -n 9 --nrhs 2 "
		 "--lda 10 --strideA 90 --strideP 9 --ldb 11 --strideB 22 --batch_count 4"},
	};
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_gives(formatted("%s \n", cases[i][0]), formatted("%s\n", cases[i][1]));
}

Test(log_rocm, slips_in_the_log_are_put_right)
{
	assert_gives(
		"./rocblas-bench -f copy_batched -r f32_r -n 5 --incx 1 --incy 1 batch_count 3\n",
		"./rocblas-bench -f copy_batched -r f32_r -n 5 --incx 1 --incy 1 "
		"--batch_count 3\n");
	assert_contains(
		bench_of("./rocblas-bench --api 1 -f dot_ex_64 -n 5 --a_type f32_r --incx 1 "
			 "--b_type f32_r --incy 1 --c_type f32_r --compute_type f32_r\n")
			.out,
		"--api 1 -f dot_ex -n 5");
	assert_gives("rocblas_cdotc,5,0x10,1,0x20,1,atomics_allowed\n"
		     "./rocblas-bench -f dot -r f32_c -n 5 --incx 1 --incy 1\n",
		     "./rocblas-bench -f dotc -r f32_c -n 5 --incx 1 --incy 1\n");
}

Test(log_rocm, a_scalar_on_the_device_is_unknown)
{
	assert_contains(bench_of("rocblas_saxpy,7,0x7f10,0x7f20,1,0x7f30,1\n").out,
			"-n 7 --incx 1 --incy 1  # calls=1 unknown=alpha\n");
	assert_contains(
		bench_of("rocblas_scal_ex,7,f32_r,0x10,f32_r,1,f32_r,atomics_allowed\n").out,
		"-f scal_ex -n 7 --incx 1 -r f32_r --atomics_allowed  # calls=1 unknown=alpha\n");
}

Test(log_rocm, a_broken_line_is_counted_and_gives_no_command)
{
	struct outcome outcome =
		bench_of(TRACED_GEMM
			 ",atomics_allowed\n"
			 "rocblas_sgemm,N,T,720,560,400,1,0x10,720,0x20,56\n"
			 "rocblas_sgemm,N,T,720,56epoch 3\n"
			 "rocblas_saxpy,4" TRACED_GEMM ",atomics_allowed\n"
			 "./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m\n"
			 "./rocsolver-bench -f potrf -r d --uplo L -n 50 --lda 5loss=0.2\n"
			 "- { rocblas_function: \"rocblas_sasum\", N: 5, incx: 1, call_count: 1\n"
			 "hipblaslt-bench --api_method c -m 768 -n\n"
			 "./rocblas-bench -f asum -r f32_r -n 5 --inc");
	cr_assert_str_eq(outcome.out, GEMM " --atomics_allowed  # calls=2\n");
	assert_contains(outcome.err, "8 recognised but not understood (first at line 2)");
}

Test(log_rocm, nothing_but_checked_words_reaches_the_script)
{
	for (const char *const *tail =
		     LIST("; touch x", " >x", " $(touch x)", " --yaml /etc/passwd", " -i '1 x'",
			  " --device '#'", " --yaml='x;touch x'", " --new `touch x`",
			  " --alphai 'nan(x)y'");
	     *tail; tail++) {
		struct outcome outcome = bench_of(formatted(GEMM "%s\n", *tail));
		cr_expect_str_empty(outcome.out, "%s", *tail);
		assert_contains(outcome.err, "1 recognised but not understood");
	}
	cr_assert_str_eq(bench_of("touch x; /opt/evil/" GEMM " -i 5 # $(touch x)\n").out,
			 GEMM " -i 5  # calls=1\n");
}

Test(log_rocm, a_commented_command_is_no_record)
{
	struct outcome outcome =
		bench_of("# " GEMM "  # calls=3\n #" TRACED_GEMM "\n$ rocblas-bench --help\n"
			 "rocblas-bench INFO: lda is too small\n 40% " GEMM "\n");
	cr_assert_str_eq(outcome.out, GEMM "  # calls=1\n");
	assert_contains(outcome.err, "1 record used, 0 not understood");
}

Test(log_rocm, scripts_read_back)
{
	for (const char *const *name =
		     LIST("rocblas-trace", "rocblas-profile", "rocsolver", "hipblaslt", "cublaslt");
	     *name; name++) {
		const char *script = analyze("bench", sample_log(*name)).out;
		cr_assert_str_not_empty(script);
		cr_expect_str_eq(bench_of(script).out, script);
	}
}

Test(log_rocm, rocsolver_trees_give_the_lines_that_rocsolver_logs)
{
	const char *log = text_of("rocsolver");
	const char *bench = filtered("grep -e -bench", log);
	assert_gives(log, bench);
	assert_gives(filtered("grep -v -e -bench", log), bench);
	assert_gives(filtered("grep -v -e -bench | sed 's/^/node-1 | /'", log), bench);
}

Test(log_rocm, a_tree_has_no_strides)
{
	const char *script =
		"./rocsolver-bench -f gesv_strided_batched -r z -n 6 --nrhs 2 --lda 7 --strideA 42 "
		"--strideP 6 --ldb 8 --strideB 16 --batch_count 5"
		"  # calls=1 unknown=stridea,stridep,strideb\n";
	cr_assert_str_eq(
		bench_of("------- ENTER rocsolver_zgesv_strided_batched trace tree -------\n"
			 "rocsolver_gesv_template (n: 6, nrhs: 2, shiftA: 0, lda: 7, shiftB: 0, "
			 "ldb: 8, bc: 5)\n")
			.out,
		script);
	cr_assert_str_eq(bench_of(script).out, script);
}

Test(log_rocm, rocsolver_profile_times_the_calls_that_its_trees_counted)
{
	const cJSON *profile = analyze_json("profile", sample_log("rocsolver"));
	cr_assert_eq(cJSON_GetArraySize(json_at(profile, "profile")), 3);
	cr_assert_str_eq(json_string(profile, "profile.0.name"), "rocsolver_dgetrf");
	cr_assert_eq(json_number(profile, "profile.0.calls"), 1);
	const cJSON *getf2 = json_at(profile, "profile.0.children.0.children.0");
	cr_assert_str_eq(json_string(getf2, "name"), "rocsolver_getf2_template");
	cr_assert_eq(json_number(getf2, "calls"), 2);
	cr_assert_eq(json_number(getf2, "total_ns"), 6250000);
	cr_assert_eq(json_number(getf2, "self_ns"), 6238000);
	cr_assert_str_eq(json_string(getf2, "children.0.name"), "reset_info");
}

Test(log_rocm, rocsolver_profile_alone_has_no_command)
{
	struct outcome outcome = bench_of(
		filtered("sed -n '/PROFILE/,$p' | sed 's/6.250 ms.*/6.2/'", text_of("rocsolver")));
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "2 recognised but not understood (first at line 5)");
	const cJSON *getrf = json_at(analyze_json("profile", "given.log"), "profile.0");
	cr_assert_str_eq(json_string(getrf, "name"), "rocsolver_getrf_template");
	cr_assert_eq(json_number(getrf, "self_ns"), 375000);
	cr_assert_eq(cJSON_GetArraySize(json_at(getrf, "children.0.children")), 0);
}

Test(log_rocm, interleaved_trees_do_not_lend_each_other_arguments)
{
	const char *ranks =
		filtered("sed -n '1s/^/[0] /p;3s/^/[1] /p;2h;4{s/^/[1] /p;g;s/^/[0] /p}'",
			 GETRF_TREE("s", "10") GETRF_TREE("d", "20"));
	assert_gives(ranks, "./rocsolver-bench -f getrf -r s -m 10 -n 8 --lda 99\n"
			    "./rocsolver-bench -f getrf -r d -m 20 -n 8 --lda 99\n");
	struct outcome threads = bench_of(filtered("cut -c5-", ranks));
	cr_assert_str_empty(threads.out);
	assert_contains(threads.err, "2 recognised but not understood (first at line 1)");
}

Test(log_rocm, cublaslt_variants_are_one_function_and_count_once)
{
	const cJSON *calls = read_calls(sample_log("cublaslt"));
	cr_assert_eq(cJSON_GetArraySize(calls), 2);
	cr_assert_str_eq(json_string(calls, "0.name"), "cublasLtMatmul");
	cr_assert_eq(json_number(calls, "0.pid"), 983);
	const char *script = analyze("bench", sample_log("cublaslt")).out;
	assert_contains(script, "--transa N --transb N --m 24 --n 32 --k 40 --atype CUDA_R_16BF");
	assert_contains(script, "--batchcount 6 --stridea 960 --strideb 1280");
	assert_contains(script, "--transa T --transb N --m 256 --n 64 --k 128");
	assert_contains(script, "--epilogue CUBLASLT_EPILOGUE_BIAS");
	cr_assert_eq(count_occurrences(script, "# calls=1 unknown=alpha\n"), 2);
}

static void assert_trace_agrees(const char *program, const char *words, const char *log)
{
	run_ok(COMMAND(.argv = steps(program, words), .traced = true));
	const char *traced = analyze("bench", "--levels", "1", "--select", "roc*", "trace.bin").out;
	const char *commands = "sed 's/  #.*//' | sort";
	cr_assert_str_not_empty(traced);
	cr_assert_str_eq(filtered(commands, traced), filtered(commands, bench_of(log).out));
}

Test(log_rocm, a_traced_call_and_its_log_give_the_same_line)
{
	assert_trace_agrees(
		"rocm-6/calls", "create=0 atomics=1 gemm=96 trmm getrf atomics=0 axpy",
		"rocblas_dgemm,N,T,96,80,64,1.5,0x10,96,0x10,81,-2,0x10,97,atomics_allowed\n"
		"rocblas_dtrmm_strided_batched,R,L,T,U,10,20,0.5,0x10,21,500,0x10,11,600,0x10,12,"
		"700,"
		"3,atomics_allowed\n"
		"./rocsolver-bench -f getrf -r d -m 90 -n 70 --lda 91\n"
		"./rocblas-bench --api 1 -f axpy -r f64_c -n 5000000000 --alpha 2 --alphai -0.5 "
		"--incx 1 --incy -3 --atomics_not_allowed\n");
	assert_trace_agrees(
		"rocm-5.7/calls", "create=0 atomics=1 trmm",
		"rocblas_dtrmm_strided_batched,R,L,T,U,10,20,0.5,0x10,21,500,0x10,11,600,"
		"3,atomics_allowed\n");
}
