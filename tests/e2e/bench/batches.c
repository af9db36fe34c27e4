/* Batched, low-precision and packed products: recorded, counted, replayed and checked. */
#include "bench_command.h"
#include "support/replays.h"

#include <string.h>

#define MKL MKL_FILE("libmkl_rt.so")
#define VARIANTS program_path("libblas-variants.so")
#define ONE_THREAD LIST("MKL_THREADING_LAYER=SEQUENTIAL")

#define trace_batches(library, ...) \
	run_both(COMMAND(.argv = LIST(program_path("batches"), library, __VA_ARGS__), \
			 .env = ONE_THREAD))

static const char *own_lines(void)
{
	return run_analyzer(LIST("bench", "--levels", "1", "trace.bin")).out;
}

/* The rate is rounded, so the count comes back only nearly. */
static void assert_flops(const char *name, double expected)
{
	const cJSON *shapes = parse_json(run_analyzer_for_json(LIST("shapes", "trace.bin")));
	const cJSON *shape = only_named(json_at(shapes, "shapes"), name);

	if (expected < 0)
		assert_unknown(shape, "gflops");
	else
		cr_assert_float_eq(json_number(shape, "gflops") * json_number(shape, "total_ns"),
				   expected, expected / 100);
}

static void check_groups(const char *library)
{
	cr_assert_str_eq(trace_batches(library, "one", "alike", "sizes", "complex").out,
			 "2\n4\n4\n16\n");
	assert_calls(read_own_calls("trace.bin"),
		     "cblas_dgemm_batch m=2 n=3 k=4 alpha=0.5 lda=2 ldb=5 ldc=6 group_size=7",
		     "cblas_dgemm_batch m=2 n=3 k=4 alpha=1 group_count=2 group_size=3",
		     "cblas_dgemm_batch m=null n=3 k=4 group_count=2 group_size=3",
		     "zgemm_batch transa=N transb=C m=2 alpha=[1,2] beta=null group_count=2");
}

Test(batches, a_value_is_recorded_if_all_groups_have_it)
{
	check_groups(BLIS_FILE);
}

Test(batches, the_same_on_mkl)
{
	check_groups(MKL);
}

Test(batches, operations_are_counted_over_all_members_or_not_at_all)
{
	trace_batches(BLIS_FILE, "one");
	assert_flops("cblas_dgemm_batch", 7 * 2 * 2 * 3 * 4);
	trace_batches(BLIS_FILE, "alike");
	assert_flops("cblas_dgemm_batch", 2 * 3 * 2 * 2 * 3 * 4);
	trace_batches(BLIS_FILE, "sizes");
	assert_flops("cblas_dgemm_batch", -1);
}

Test(batches, without_a_group_nothing_is_read)
{
	trace_batches(VARIANTS, "none");
	assert_calls(read_own_calls("trace.bin"),
		     "cblas_dgemm_batch m=null alpha=null group_count=0 group_size=null");
	cr_assert_eq(bench_lines(own_lines(), "--guard", "--all").status, 0);
}

Test(batches, only_groups_that_are_alike_are_replayed)
{
	trace_batches(BLIS_FILE, "one", "alike", "sizes", "transposed");
	struct outcome ran = bench_lines(own_lines(), "--verify", "--guard");

	cr_assert_eq(ran.status, 1);
	cr_assert_eq(count_occurrences(ran.out, "verify    passed"), 2, "%s", ran.out);
	assert_contains(ran.out, "all 2 groups share for --m\n");
	assert_contains(ran.out, "all 2 groups share for --transb\n");
}

Test(batches, a_list_of_addresses_is_never_taken_for_a_matrix)
{
	struct outcome ran = run_both_with_messages(
		COMMAND(.argv = LIST(program_path("batches"), BLIS_FILE, "one"),
			.env = LIST("DIAGTRACE_CAPTURE=cblas_dgemm_batch", "DIAGTRACE_CHECK=nan")));

	assert_one_warning(ran, "cblas_dgemm_batch");
	assert_lacks(list_folder("."), ".npz");
}

Test(batches, narrow_scalars_keep_their_values)
{
	cr_assert_str_eq(trace_batches(MKL, "half", "integers", "strided").out, "c200\n133\n2\n");
	assert_calls(read_own_calls("trace.bin"),
		     "cblas_hgemm k=2 alpha=-1.5 lda=1 ldb=2 beta=1.7881393e-07 ldc=1",
		     "cblas_gemm_s8u8s32 offsetc=F k=2 ao=-3 ldb=2 bo=1 ldc=1",
		     "cblas_dgemm_batch_strided alpha=0.5 stridea=9 strideb=13 stridec=64 "
		     "batch_size=3");
	assert_flops("cblas_dgemm_batch_strided", 3 * 2 * 2 * 3 * 4);
}

Test(batches, a_bfloat16_scalar_keeps_its_value)
{
	cr_assert_str_eq(trace_batches(VARIANTS, "bfloat").out, "c040\n");
	assert_calls(read_own_calls("trace.bin"), "cblas_bgemm k=2 alpha=-1.5 ldb=2 beta=0.25");
}

Test(batches, saved_operands_replay)
{
	run_ok(COMMAND(.argv = LIST(program_path("batches"), MKL, "strided", "half"),
		       .traced = true,
		       .env = EXTENDED(ONE_THREAD,
				       "DIAGTRACE_CAPTURE=cblas_dgemm_batch_strided,cblas_hgemm")));
	for (const char *const *name = LIST("cblas_dgemm_batch_strided", "cblas_hgemm"); *name;
	     name++)
		assert_contains(bench_once(*name, "--data", formatted("trace.%s.1.npz", *name),
					   "--lib", MKL, "--verify")
					.out,
				"verify    passed");
}

Test(batches, one_wrong_element_of_the_last_member_is_found)
{
	const char *const *calls =
		LIST("cblas_dgemm_batch --group_count 2 --group_size 40 --transa N --transb N "
		     "--alpha 1 --beta 2 --lda 5 --ldb 12 --ldc 5",
		     "cblas_bgemm --alpha -1.5 --beta 2");

	for (; *calls; calls++) {
		const char *line = formatted("diag-bench %s --m 5 --n 4 --k", *calls);
		assert_contains(
			bench_lines(formatted("%s 11", line), "--lib", VARIANTS, "--verify").out,
			"verify    passed");
		assert_contains(
			bench_lines(formatted("%s 12", line), "--lib", VARIANTS, "--verify").out,
			"verify    wrong: c ");
	}
}

/* MKL 2026.1 rejects legal arguments of these, and accepts the same in the other precisions. */
static bool meets_mkl_fault(const cJSON *result)
{
	const char *name = json_string(result, "name");
	return strcmp(json_string(result, "status"), "failed") == 0 &&
	       (strstr(name, "ssyrk_batch_strided") || strcmp(name, "dgeqrf_batch_strided") == 0);
}

static bool has_no_ordinary_form(const char *name)
{
	return strstr(name, "_pack") || strstr(name, "dgmm") || strstr(name, "np_") ||
	       strstr(name, "_oop_");
}

Test(batches, all_that_mkl_has_replay_within_their_operands_and_pass)
{
	const char *lines =
		run_ok(COMMAND(.argv = LIST(program_path("bench_sweep"), "variants"))).out;
	struct outcome ran =
		bench_lines(lines, "--lib", MKL, "--verify", "--guard", "--format", "json");
	const cJSON *result;
	int passed = 0;

	cJSON_ArrayForEach(result, json_at(parse_json(ran.out), "results")) {
		const char *text = cJSON_PrintUnformatted(result);
		bool has_passed = strcmp(json_string(result, "verify"), "passed") == 0;
		bool has_run = strcmp(json_string(result, "status"), "ran") == 0;
		passed += has_passed;
		cr_expect(has_passed ||
				  (has_run && has_no_ordinary_form(json_string(result, "name"))) ||
				  (!has_run && strstr(text, " is not in ")) ||
				  meets_mkl_fault(result),
			  "%s", text);
	}
	cr_assert_gt(passed, 1000);
}

static void check_emitted(const char *library, const char *const *calls)
{
	for (; *calls; calls++) {
		const char *line =
			formatted("diag-bench %s --m 5 --n 4 --iters 2 --threads 1 --lib %s",
				  *calls, library);
		const cJSON *json = parse_json(run_line(formatted("%s --format json", line)).out);
		const char *name = json_string(json, "results.0.name");
		const char *checksum = json_string(json, "results.0.checksum");
		cr_assert_str_neq(checksum, "00000000");
		assert_contains(run_emitted(line, name).out, formatted("checksum=%s\n", checksum));
	}
}

Test(batches, emitted_c_gives_the_same_bits)
{
	check_emitted(BLIS_FILE,
		      LIST("cblas_sgemm_batch --k 3 --group_size 3",
			   "zgemm_batch --k 3 --group_count 2 --group_size 2 --transa N --transb C "
			   "--alpha 1,2 --beta 0,1 --lda 5 --ldb 4 --ldc 5"));
	check_emitted(VARIANTS, LIST("cblas_bgemm --k 30 --alpha 0.5 --beta 1"));
}

Test(batches, emitted_c_gives_the_same_bits_on_mkl)
{
	check_emitted(MKL,
		      LIST("cblas_ctrsm_batch_strided --batch_size 3 --stridea 31",
			   "dtrsm_batch --group_size 2", "hgemm --k 300 --alpha 0.25",
			   "cblas_gemm_e4m3e4m3f32 --k 300", "cblas_gemm_s8u8s32 --k 9 --ao -2",
			   "cblas_sgemm_compute --k 3 --transa P --transb P",
			   "gemm_bf16bf16f32_compute --k 3 --transb P"));
}

/* The lines are MKL 2026.1's, with shorter addresses. */
Test(batches, mkls_log_gives_the_values_that_all_groups_have)
{
	write_text("mkl.log",
		   "MKL_VERBOSE DGEMM_BATCH(N,N,2,3,4,0x10,0x20,2,0x30,5,0x40,0x50,6,1,7) 5.65ms\n"
		   "MKL_VERBOSE DGEMM_BATCH({N,N},{N,T},{2,22},{30,3},{4,4},0x10,0x20,{25,25},0x30,"
		   "{30,30},0x40,0x50,{25,25},2,{3,3}) 19.14us\n");
	const char *lines = run_analyzer(LIST("bench", "mkl.log")).out;

	assert_contains(lines, "--m 2 --n 3 --k 4 --lda 2 --ldb 5 --ldc 6 --group_count 1 "
			       "--group_size 7");
	assert_contains(lines, "dgemm_batch --transa N --k 4 --lda 25 --ldb 30 --ldc 25 "
			       "--group_count 2 --group_size 3");
}

Test(batches, a_gpus_half_precision_product_is_still_repeated_on_a_gpu)
{
	write_text("lines", "./rocblas-bench -f gemm -r f16_r --transposeA N --transposeB N -m 4 "
			    "-n 5 -k 6 --alpha 1 --lda 4 --ldb 6 --beta 0 --ldc 4\n");

	assert_contains(run_analyzer(LIST("bench", "--dialect", "diag", "lines")).out,
			"diag-bench cublasHgemm ");
}

Test(batches, pytorch)
{
	struct outcome ran =
		run_both(COMMAND(.argv = LIST(require_cached("mkl/bin/python", "extra"),
					      script_path("bench", "torch_batches.py"))));
	const cJSON *calls = read_own_calls("trace.bin");

	cr_assert_str_eq(ran.out, "360000.0\n512.0\n9216.0\n");
	assert_count(calls, "cblas_sgemm_batch m=50 n=30 k=40 group_count=1 group_size=6", 1);
	assert_count(calls, "cblas_sgemm_compute transb=P m=8 n=48 k=24", 1);
	cr_assert_gt(count_calls(calls, "cblas_gemm_bf16bf16f32"), 0);
	assert_flops("cblas_sgemm_batch", 6 * 2 * 30 * 40 * 50);
	cr_assert_eq(bench_lines(own_lines(), "--verify").status, 0);
}
