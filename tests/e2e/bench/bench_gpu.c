/* diag-bench on GPU lines. The stand-ins abort unless every operand is where it belongs and large
 * enough: see cuda/standins/strict.h. */
#include "cuda/cuda_support.h"

#include <string.h>

#define SCAL "cublasDscal --n 5 --alpha 2.5"
#define HALF_PRODUCT \
	"cublasLtMatmul --m 24 --n 8 --k 16 --atype CUDA_R_16F --dtype CUDA_R_16F" \
	" --computetype CUBLAS_COMPUTE_32F --scaletype CUDA_R_32F --workspacesizeinbytes 4096"
#define FP8_PRODUCT \
	"cublasLtMatmul --m 144 --n 16 --k 160 --transa T --atype CUDA_R_8F_E4M3 --dtype " \
	"CUDA_R_16F" \
	" --computetype CUBLAS_COMPUTE_32F --scaletype CUDA_R_32F --workspacesizeinbytes 4096"

/* A line for each kind of operand and set-up, and what a trace of it must show. */
static const struct {
	const char *line;
	const char *call;
} kinds[] = {
	{"cublasDdot --n 9 --incx 3 --incy -2 --pointer_mode CUBLAS_POINTER_MODE_DEVICE",
	 "cublasDdot n=9 incx=3 incy=-2 pointer_mode=CUBLAS_POINTER_MODE_DEVICE"},
	{"cublasDscal --n 1 --incx 5000000000",
	 "cublasDscal .symbol=cublasDscal_v2_64 incx=5000000000 alpha=1"},
	{"cublasZgemv --trans C --m 9 --n 4 --incx 2 --alpha 1,-2",
	 "cublasZgemv trans=C lda=9 alpha=[1,-2] beta=[0,0]"},
	{"cublasDtpsv --n 7 --uplo U", "cublasDtpsv n=7 uplo=U"},
	{"cublasDtpsv --n 7 --uplo L", "cublasDtpsv n=7 uplo=L"},
	{"cublasDgemm --transa T --m 5 --n 6 --k 7 --ldc 11 --math_mode CUBLAS_PEDANTIC_MATH",
	 "cublasDgemm .symbol=cublasDgemm_v2 lda=7 ldb=7 ldc=11 math_mode=CUBLAS_PEDANTIC_MATH"},
	{"cublasGemmStridedBatchedEx --m 8 --n 4 --k 6 --batchcount 3 --strideb 0 --stridec 100"
	 " --atype CUDA_R_16BF --btype CUDA_R_16BF --ctype CUDA_R_32F --alpha 1.5"
	 " --computetype CUBLAS_COMPUTE_32F",
	 "cublasGemmStridedBatchedEx stridea=48 strideb=0 stridec=100 alpha=1.5"},
	{"cublasGemmStridedBatchedEx --m 8 --n 4 --k 6 --batchcount 2 --atype CUDA_R_16F --alpha"
	 " -0.3125 --beta 1000 --btype CUDA_R_16F --ctype CUDA_R_16F --computetype "
	 "CUBLAS_COMPUTE_16F",
	 "cublasGemmStridedBatchedEx alpha=-0.3125 beta=1000"},
	{"cublasGemmStridedBatchedEx --m 8 --n 4 --k 6 --batchcount 2 --atype CUDA_R_8I --alpha -3"
	 " --btype CUDA_R_8I --ctype CUDA_R_32I --computetype CUBLAS_COMPUTE_32I",
	 "cublasGemmStridedBatchedEx alpha=-3 atype=CUDA_R_8I"},
	{"cublasDtrsmBatched --side R --m 5 --n 9 --batchcount 4",
	 "cublasDtrsmBatched lda=9 ldb=5"},
	{"cublasDgetrsBatched --n 6 --nrhs 2 --batchsize 3", "cublasDgetrsBatched n=6 nrhs=2"},
	{"cublasDgeqrfBatched --m 7 --n 3 --batchsize 2", "cublasDgeqrfBatched lda=7"},
	{HALF_PRODUCT " --transa T --orderb CUBLASLT_ORDER_ROW --batchcount 3 --alpha 2"
		      " --epilogue CUBLASLT_EPILOGUE_GELU_AUX_BIAS",
	 "cublasLtMatmul m=24 n=8 k=16 transa=T lda=16 ldb=8 strided=192 batchcount=3 alpha=2"
	 " orderb=CUBLASLT_ORDER_ROW epilogue=CUBLASLT_EPILOGUE_GELU_AUX_BIAS"},
	{HALF_PRODUCT
	 " --beta 3 --pointer_mode CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST",
	 "cublasLtMatmul alpha=null beta=3"},
	{"cusolverDnDgetrs --n 8 --nrhs 3 --lda 12", "cusolverDnDgetrs lda=12 ldb=8"},
	{"cusolverDnDormqr --side R --m 4 --n 9 --k 5", "cusolverDnDormqr lda=9 lwork=191"},
	{"cusolverDnDormqr --m 9 --n 4 --k 5 --lwork 5000", "cusolverDnDormqr lda=9 lwork=5000"},
	{"cusolverDnXpotrs --n 9 --datatypea CUDA_R_64F", "cusolverDnXpotrs n=9 nrhs=1"},
	{"cusolverDnXpotrf --n 10 --datatypea CUDA_R_64F"
	 " --deterministic_mode CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS",
	 "cusolverDnXpotrf workspaceinbytesondevice=170 workspaceinbytesonhost=40"
	 " deterministic_mode=CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS"},
	{"cusolverDnDsyevjBatched --n 4 --batchsize 5", "cusolverDnDsyevjBatched lwork=640"},
	{HALF_PRODUCT " --ldc 0 --beta 1", "cublasLtMatmul ldc=0 beta=1"},
	{FP8_PRODUCT " --scalea SCALE_SCALAR_32F --scaleb SCALE_OUTER_VEC_32F --fastaccum 1"
		     " --scaled SCALE_SCALAR_32F --amaxd 1",
	 "cublasLtMatmul scalea=SCALE_SCALAR_32F scaleb=SCALE_OUTER_VEC_32F scalec=SCALE_NONE"
	 " scaled=SCALE_SCALAR_32F amaxd=1 fastaccum=1 batchmode=CUBLASLT_BATCH_MODE_STRIDED"},
	{FP8_PRODUCT " --scalea SCALE_VEC32_UE8M0 --scaleb SCALE_VEC16_UE4M3",
	 "cublasLtMatmul scalea=SCALE_VEC32_UE8M0 scaleb=SCALE_VEC16_UE4M3 amaxd=0 fastaccum=0"},
	{FP8_PRODUCT " --scalea SCALE_BLK128x128_32F --scaleb SCALE_VEC128_32F --smcounttarget 90"
		     " --epilogue CUBLASLT_EPILOGUE_BIAS --biastype CUDA_R_32F",
	 "cublasLtMatmul scalea=SCALE_BLK128x128_32F scaleb=SCALE_VEC128_32F biastype=CUDA_R_32F"
	 " smcounttarget=90 auxtype=-1"},
	{FP8_PRODUCT
	 " --atype CUDA_R_4F_E2M1 --dtype CUDA_R_4F_E2M1 --ctype CUDA_R_16BF --batchcount 2"
	 " --scalea SCALE_VEC16_UE4M3 --scaleb SCALE_VEC16_UE4M3 --scaleout SCALE_VEC16_UE4M3",
	 "cublasLtMatmul btype=CUDA_R_4F_E2M1 dtype=CUDA_R_4F_E2M1 scaleout=SCALE_VEC16_UE4M3"},
	{HALF_PRODUCT " --batchcount 5 --stridea 0 --batchmode CUBLASLT_BATCH_MODE_POINTER_ARRAY",
	 "cublasLtMatmul batchcount=5 batchmode=CUBLASLT_BATCH_MODE_POINTER_ARRAY"},
};

static const char *strict_path(void)
{
	require_cuda_file("cuda/strict/libcublas.so.13");
	return formatted("LD_LIBRARY_PATH=%s:%s", program_path("cuda/strict"),
			 program_path("cuda"));
}

/* `setting` is NAME=value, or null. */
static struct outcome bench_with(const char *setting, const char *words, bool traced)
{
	const char *script = formatted("exec \"$0\" %s", words);
	return run(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-bench")),
			   .env = LIST(strict_path(), setting), .traced = traced));
}

static struct outcome bench(const char *words)
{
	return bench_with(NULL, words, false);
}

static const cJSON *only_result(const char *setting, const char *words, int status)
{
	struct outcome outcome = bench_with(setting, formatted("%s --format json", words), false);
	cr_assert_eq(outcome.status, status, "%s: %s%s", words, outcome.out, outcome.err);
	return json_at(parse_json(outcome.out), "results.0");
}

Test(bench_gpu, each_kind_of_call_gets_what_it_needs)
{
	const char *lines = "";
	for (size_t i = 0; i < COUNT(kinds); i++)
		lines = formatted("%sdiag-bench %s\n", lines, kinds[i].line);
	write_text("lines.sh", lines);
	struct outcome outcome = bench_with(NULL, "-f lines.sh --iters 2 --warmup 1", true);
	cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
	const cJSON *calls = read_calls("trace.bin");
	for (size_t i = 0; i < COUNT(kinds); i++)
		cr_assert_eq(count_calls(calls, kinds[i].call), 3, "%s", kinds[i].call);
	cr_assert_eq(count_calls(calls, "cuMemFree*"), count_calls(calls, "cuMemAlloc*"));
}

Test(bench_gpu, a_traced_programs_lines_make_the_same_calls)
{
	trace_cuda("gemm=4 getrf lt_describe matmul", "12\n2 3 4\n16 0x5100\n");
	const cJSON *traced = json_at(analyze_json("bench", "--levels", "1", "trace.bin"), "bench");
	write_text("lines.sh", analyze("bench", "--levels", "1", "trace.bin").out);
	struct outcome outcome = bench_with(
		"DIAGTRACE_OUTPUT=again.bin",
		"-f lines.sh --iters 1 --lib libcublas.so.13:libcublasLt.so.13:libcusolver.so.12",
		true);
	cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
	const cJSON *again = json_at(analyze_json("bench", "--levels", "1", "again.bin"), "bench");
	cr_assert_eq(cJSON_GetArraySize(traced), 3);
	for (const cJSON *line = traced->child; line; line = line->next) {
		const cJSON *replayed = only_named(again, json_string(line, "name"));
		cr_assert(cJSON_Compare(json_at(line, "args"), json_at(replayed, "args"), true),
			  "%s\n%s", json_string(line, "command"), json_string(replayed, "command"));
	}
}

/* The copy that restores x would take 40 ns on the device's clock. */
Test(bench_gpu, the_device_times_the_call_and_not_the_restoring)
{
	const cJSON *result = only_result(NULL, SCAL " --iters 4", 0);
	assert_number(result, "min_ns", 3000);
	assert_number(result, "median_ns", 3000);
	assert_contains(json_string(result, "library"), "/cuda/strict/libcublas.so.13");
}

static char *first_scal_report(const char *messages)
{
	return formatted("scal 2.5 %s\n", rest_of_line(messages, "scal 2.5 "));
}

Test(bench_gpu, every_iteration_sees_the_seeded_operands)
{
	const char *messages =
		bench(SCAL " --pointer_mode CUBLAS_POINTER_MODE_DEVICE --iters 3 --warmup 1").err;
	const char *report = first_scal_report(messages);
	cr_assert_eq(count_occurrences(messages, report), 4, "%s", messages);
	assert_lacks(bench(SCAL " --seed 99 --iters 1").err, report);
}

Test(bench_gpu, a_product_is_refused_if_its_options_cannot_be_made)
{
	assert_contains(bench(HALF_PRODUCT " --biastype CUDA_R_4I").err,
			"cannot be replayed with this biastype");
	assert_contains(bench(FP8_PRODUCT " --scalea SCALE_VEC16_UE8M0_EXT").err,
			"cannot be replayed with this scalea");
}

Test(bench_gpu, a_librarys_complaint_is_the_result)
{
	static const char *const cases[][3] = {
		{"cublasDgemm --m 5 --n 5 --k 5 --ldc 2", NULL,
		 "cublasDgemm gave CUBLAS_STATUS_INVALID_VALUE"},
		{"cusolverDnDgetrf --m 5 --n 5 --lda 2", NULL,
		 "cusolverDnDgetrf_bufferSize gave CUSOLVER_STATUS_INVALID_VALUE"},
		{"cusolverDnDgetrf --m 5 --n 5", "STANDIN_SINGULAR=1",
		 "cusolverDnDgetrf gave devinfo=2"},
		{"cublasDgetrfBatched --n 5 --batchsize 4", "STANDIN_SINGULAR=2",
		 "cublasDgetrfBatched gave info[2]=5"},
		{HALF_PRODUCT " --lda 25", NULL,
		 "cublasLtMatmulAlgoGetHeuristic found no algorithms"},
	};
	for (size_t i = 0; i < COUNT(cases); i++) {
		const cJSON *result = only_result(cases[i][1], cases[i][0], 1);
		assert_string(result, "status", "failed");
		assert_string(result, "message", cases[i][2]);
	}
}

Test(bench_gpu, what_cannot_run_says_why)
{
	static const char *const cases[][2] = {
		{"cublasDgemm --m 2000 --n 2000 --k 2",
		 "not enough device memory for the 32000000 bytes of c"},
		{"cublasDgemm --m 5000000000000 --n 5000000000000 --k 2", "impossible size"},
		{"cusolverDnDgetrf --m 5000000000 --n 1", "cusolverDnDgetrf takes a 32-bit m"},
		{"cublasDgemm --m 2", "cublasDgemm needs --n --k"},
		{"cublasDgemmStridedBatched --m 2 --n 2 --k 2 --batchcount 2 --stridea -4",
		 "negative stride for a"},
		{HALF_PRODUCT " --ordera CUBLASLT_ORDER_COL32 --lda 768 --stridea 0",
		 "layout of a"},
		{HALF_PRODUCT " --btype CUDA_R_6F_E2M3", "element type of b"},
		{"cublasXtDgemm --m 2 --n 2 --k 2", "cublasXtDgemm cannot be replayed"},
		{"cublasSgemm --m 2 --n 2 --k 2", "has no cublasSgemm_v2"},
	};
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_refused(bench(cases[i][0]), cases[i][1]);
	assert_refused(bench_with("STANDIN_NO_DEVICE=1", SCAL, false), "finds no GPU");
}

Test(bench_gpu, a_fault_on_the_device_ends_only_that_line)
{
	write_text("lines.sh", "diag-bench " SCAL "\ndiag-bench " SCAL " --incx 2\n");
	struct outcome outcome = bench_with("STANDIN_FAULT=1", "-f lines.sh --format json", false);
	cr_assert_eq(outcome.status, 1);
	cr_assert_eq(count_occurrences(outcome.err, "gave CUDA_ERROR_ILLEGAL_ADDRESS"), 2);
	assert_string(parse_json(outcome.out), "results.1.status", "crashed");
}

Test(bench_gpu, the_real_library_without_a_driver)
{
	const char *library = require_cuda_file("cuda-real/lib/libcublas.so.13");
	if (file_exists("/proc/driver/nvidia"))
		skip_as_expected(GPU_PRESENT, "this machine has an NVIDIA driver");
	assert_refused(run(COMMAND(.argv = LIST(build_path("diag-bench"), "cublasDscal", "--n", "4",
						"--lib", library),
				   .env = LIST("LD_LIBRARY_PATH"))),
		       "NVIDIA driver");
}

/* With no device, a line that has been planned gets as far as looking for one. */
Test(bench_gpu, every_dense_routine_is_planned_or_refuses_by_name)
{
	const char *python = require_command("python3", "python3");
	const char *script = source_path("tests/gpu/bench_lines.py");
	write_text("lines.sh", run_ok(COMMAND(.argv = LIST(python, "-B", script))).out);
	const char *json =
		bench_with("STANDIN_NO_DEVICE=1", "-f lines.sh --all --format json", false).out;
	const char *refused = "";
	size_t planned = 0;
	for (const cJSON *each = json_at(parse_json(json), "results")->child; each;
	     each = each->next) {
		const char *name = json_string(each, "name");
		const char *message = json_string(each, "message");
		if (strstr(message, "finds no GPU")) {
			planned++;
			continue;
		}
		assert_contains(message, formatted("%s cannot be replayed", name));
		refused = formatted("%s %s", refused, name);
	}
	cr_assert_str_eq(refused,
			 " cublasGemmGroupedBatchedEx cublasUint8gemmBias cublasSgemmGroupedBatched"
			 " cublasDgemmGroupedBatched cublasLtMatrixTransform cusolverDnIRSXgels "
			 "cusolverDnIRSXgesv");
	cr_assert_geq(planned, 433);
}

/* Against the toolkit, by the command in its own heading. */
static const char *build_emitted(const char *line)
{
	require_cuda_file("cuda-real/lib/libcusolver.so");
	const char *name = formatted("%.*s", (int)strcspn(line, " "), line);
	const char *source = bench(formatted("%s --emit-c --iters 2", line)).out;

	write_text(formatted("%s.c", name), source);
	run_ok(COMMAND(.argv = LIST("sh", "-c", rest_of_line(source, "// Build "))));
	return scratch_path(name);
}

static struct outcome run_emitted(const char *line, const char *setting)
{
	return run_ok(COMMAND(.argv = LIST(build_emitted(line)),
			      .env = LIST(strict_path(), setting), .traced = true));
}

Test(bench_gpu, emitted_programs_make_the_same_calls)
{
	static const size_t chosen[] = {4, 7, 10, 12, 17, 24, 25};
	for (size_t i = 0; i < COUNT(chosen); i++) {
		struct outcome outcome = run_emitted(kinds[chosen[i]].line, NULL);
		assert_contains(outcome.out, "seconds=0.000003000\n");
		cr_assert_eq(count_calls(read_calls("trace.bin"), kinds[chosen[i]].call), 2, "%s",
			     kinds[chosen[i]].call);
	}
}

Test(bench_gpu, an_emitted_program_has_the_same_operands_and_reads_info)
{
	const char *report = first_scal_report(bench(SCAL " --seed 7 --iters 1").err);
	cr_assert_eq(count_occurrences(run_emitted(SCAL " --seed 7", NULL).err, report), 2);
	assert_contains(run_emitted("cusolverDnDgetrf --m 5 --n 5", "STANDIN_SINGULAR=1").out,
			"devinfo=2\n");
}

Test(bench_gpu, an_emitted_program_declares_what_the_header_keeps_from_c)
{
	cr_assert(file_exists(
		build_emitted("cublasHgemmStridedBatched --m 8 --n 8 --k 8 --batchcount 2")));
}
