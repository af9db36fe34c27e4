/* hipBLASLt's trace, bench and profile lines, and cuBLASLt's scales. The logs follow the order and
 * spelling of the libraries' own. */
#include "log_support.h"
#include "rocm/hipblaslt_support.h"

#define TRACE(input, output, more) \
	"[2026-03-04 09:15:02][HIPBLASLT][71][Trace][rocblaslt_matmul] A=0x10 Adesc=[type=" input \
	" rows=64 cols=48 ld=72] B=0x20 Bdesc=[type=" input " rows=64 cols=32 ld=80] C=0x30 " \
	"Cdesc=[type=" output " rows=48 cols=32 ld=56] D=0x40 Ddesc=[type=" output \
	" rows=48 cols=32 ld=88] computeDesc=[computeType=COMPUTE_32F scaleType=R_32F " \
	"transA=OP_T transB=OP_N epilogue=EPILOGUE_DEFAULT biasPointer=0x0" more "] workSpace=0 " \
	"workSpaceSizeInBytes=0 alpha=0.5 beta=0 stream=0\n"
#define FP8_TRACE TRACE("R_8F_E4M3_FNUZ", "R_16BF", "")

#define ROW(batch, options, input, output, compute, more) \
	"- { function: matmul, M: 48, N: 32, K: 64, lda: 72, ldb: 80, ldc: 56, ldd: 88, " batch \
	", alpha: 0.500000, beta: 0.000000, transA: T, transB: N, " options ", a_type: " input \
	", b_type: " input ", c_type: " output ", d_type: " output ", scale_type: f32_r, " \
	"bias_type: f32_r, compute_type: " compute ", " more " }\n"
#define SINGLE "stride_a: 0, stride_b: 0, stride_c: 0, stride_d: 0, batch_count: 1"
#define PLAIN \
	"scaleA: 0, scaleB: 0, scaleC: 0, scaleD: 0, swizzleA: false, swizzleB: false, " \
	"scaleAlpha_vector: false, gradient: false, use_e: false, bias_vector: false, " \
	"bias_source: d"
#define UNTIMED "flush: false, any_stride: true, rotating: 0, cold_iters: 0, iters: 0"
#define FLOAT_ROW(options, more) ROW(SINGLE, options, "f32_r", "f32_r", "c_f32_r", more)
#define FP8_ROW(options, calls) \
	ROW(SINGLE, options, "f8_fnuz_r", "bf16_r", "c_f32_r", "call_count: " #calls)
#define FP8_LINE(options) ONE_PRODUCT options TYPES("f8_fnuz_r", "bf16_r") " --compute_type f32_r"

#define LOGGED(strides, options, types) \
	"hipblaslt-bench --api_method c " SIZES " " strides " --alpha 0.500000 --beta 0.000000 " \
	"--transA T --transB N " options types " --compute_type f32_r --algo_method index " \
	"--solution_index 77"
#define NO_STRIDES "--stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0"
#define FP8_LOGGED(options) \
	LOGGED(NO_STRIDES, "--batch_count 1 " options, TYPES("f8_fnuz_r", "bf16_r"))

static const char *script_of(const char *log)
{
	struct outcome outcome = bench_of(log);
	assert_contains(outcome.err, " 0 not understood");
	const char *script = outcome.out;
	write_text("script.sh", script);
	cr_assert_str_eq(analyze("bench", "script.sh").out, script);
	return script;
}

static void assert_script(const char *log, const char *expected)
{
	const char *script = script_of(log);
	cr_assert_str_eq(script, expected, "gave\n%sexpected\n%s", script, expected);
}

Test(hipblaslt_logs, a_trace_line_and_a_profile_row_are_spelled_as_a_traced_call_is)
{
	assert_script(TRACE("R_32F", "R_32F", ""), FLOAT_PRODUCT "  # calls=1\n");
	assert_script(FLOAT_ROW(PLAIN, "activation_type: none, " UNTIMED ", call_count: 1"),
		      FLOAT_PRODUCT "  # calls=1\n");
}

Test(hipblaslt_logs, a_bench_line_comes_back_with_every_flag)
{
	for (const char *const *line = LIST(
		     FP8_LOGGED("--batch_mode 0 --scaleA 2 --scaleB 2 --swizzleA --bias_vector "
				"--bias_source d --bias_stride 0") " --any_stride --iters 0",
		     LOGGED(NO_STRIDES, "--batch_count 1 --scaleA 3 --scaleB 3",
			    " --a_type f4_r --b_type f4_r --c_type f16_r --d_type f16_r"),
		     LOGGED(NO_STRIDES, "--batch_count 1 --scaleA 1009 --int4_encoding signed",
			    " --a_type i4_r --b_type bf16_r --c_type bf16_r --d_type bf16_r"),
		     "hipblaslt-bench --api_method cpp --grouped_gemm -m 8 -n 9 -k 7 --lda 8 -m 16 "
		     "-n 3 -k 7 --lda 16 --transA N -r f16_r");
	     *line; line++) {
		assert_script(formatted("%s\n%s\n", *line, *line),
			      formatted("%s  # calls=2\n", *line));
		assert_hipblaslt_takes("develop-*", *line);
	}
}

Test(hipblaslt_logs, what_the_client_would_refuse_or_change_is_put_right)
{
	assert_script(FP8_LOGGED("--scaleC --scaleD") "\n",
		      FP8_LOGGED("--scaleC 1 --scaleD 1") "  # calls=1\n");
	const char *shared = LOGGED("--stride_a 0 --stride_b 2560 --stride_c 1792 --stride_d 2816",
				    "--batch_count 5", TYPES("f16_r", "f16_r"));
	assert_script(formatted("%s\n", shared), formatted("%s --any_stride  # calls=1\n", shared));
	assert_contains(
		script_of(ROW("stride_a: 0, stride_b: 2560, stride_c: 1792, stride_d: 2816, "
			      "batch_count: 5",
			      PLAIN, "f16_r", "f16_r", "c_f32_r", "call_count: 1")),
		" --any_stride  #");
}

Test(hipblaslt_logs, a_trimmed_line_has_the_values_that_the_client_works_out)
{
	const char *line = "hipblaslt-bench -m 6 -n 5 --transB T -r bf16_r --batch_count 2 --ldc 1";
	assert_script(formatted("%s\n", line), formatted("%s  # calls=1\n", line));
	assert_calls(
		read_calls("given.log"),
		"hipblasLtMatmul .ended=null k=128 lda=6 ldb=5 ldc=6 stridea=768 strideb=640 "
		"strided=30 "
		"atype=HIP_R_16BF scaletype=HIP_R_32F computetype=HIPBLAS_COMPUTE_32F alpha=1");
	run_ok(COMMAND(.argv = LIST(require_command("python3", "python3"), "-B",
				    source_path("tests/clients/check_lines.py"), "--defaults"),
		       .input = "hipblaslt-bench -r f16_r -m 128 -n 128 -k 128 --alpha 1 --beta 0 "
				"--transA N --transB N --batch_count 1 --compute_type f32_r\n"));
}

Test(hipblaslt_logs, profile_rows_that_differ_in_scales_or_swizzles_stay_apart)
{
	const char *log = FP8_ROW("scaleA: 2, scaleB: 2, swizzleA: true", 30)
		FP8_ROW("scaleA: 1, scaleB: 1, scaleAlpha_vector: true", 7) FP8_ROW(PLAIN, 5);
	assert_script(
		log,
		FP8_LINE(" --scaleA 2 --scaleB 2 --swizzleA") "  # calls=30\n" FP8_LINE(
			" --scaleA 1 --scaleB 1 --scaleAlpha_vector") "  # calls=7\n" FP8_LINE("") "  # calls=5\n");
	assert_hipblaslt_takes("[7d]*", script_of(log));
}

Test(hipblaslt_logs, the_profiles_of_two_processes_add_up)
{
	const char *profile = FP8_ROW("scaleA: 2, scaleB: 2", 30) FP8_ROW(PLAIN, 5);
	assert_script(
		formatted("%s%s", profile, profile),
		FP8_LINE(" --scaleA 2 --scaleB 2") "  # calls=60\n" FP8_LINE("") "  # calls=10\n");
}

Test(hipblaslt_logs, a_profile_has_its_own_words_for_some_values)
{
	assert_contains(script_of(ROW(SINGLE, PLAIN, "f32_r", "f32_r", "c_f32_fast_bf16_r",
				      "call_count: 9")),
			" --compute_type f32_bf16_r  # calls=9\n");
	assert_contains(script_of(ROW(SINGLE, PLAIN, "f32_r", "f32_r", "c_f32_fast_f16_r",
				      "algo_method: 2, solution_index: 12, call_count: 9")),
			" --compute_type f32_f16_r --algo_method index --solution_index 12  #");
	assert_script(FLOAT_ROW(PLAIN, "solution_index: 12, solution_Name: Cijk_Alik, "
				       "kernel_name: Cijk_Alik, call_count: 2"),
		      FLOAT_PRODUCT " --solution_index 12 --algo_method index  # calls=2\n");
}

Test(hipblaslt_logs, profile_rows_that_are_no_yaml_are_read)
{
	assert_script(FP8_ROW("scaleA: 1, : , --swizzleA: , gradient: false", 4),
		      FP8_LINE(" --scaleA 1 --swizzleA") "  # calls=4\n");
	assert_script("- { function: matmul, grouped_gemm:  m: 8, n: 9, k: 7, m: 4, n: 3, k: 2,, "
		      "transA: N, use_e: false, compute_type: c_f32_r, call_count: 6 }\n",
		      "hipblaslt-bench --any_stride --grouped_gemm -m 8 -n 9 -k 7 -m 4 -n 3 -k 2 "
		      "--transA N --compute_type f32_r  # calls=6\n");
}

Test(hipblaslt_logs, a_line_that_was_wrapped_before_its_types_gives_no_command)
{
	struct outcome outcome = bench_of("hipblaslt-bench -m 4 " NO_STRIDES " --alpha 1 --bi\n"
					  "as_source d --a_type f32_r\nhipblaslt-bench "
					  "--api_method c -m 4 -n 5\n" FLOAT_PRODUCT "\n");
	cr_assert_str_eq(outcome.out, FLOAT_PRODUCT "  # calls=1\n");
	assert_contains(outcome.err, "2 recognised but not understood");
}

Test(hipblaslt_logs, keys_and_values_from_a_later_release_go_on_the_line)
{
	assert_script(FLOAT_ROW(PLAIN ", tiled: true, sparse: false, ways: 4", "call_count: 3")
			      FLOAT_ROW(PLAIN, "call_count: 2"),
		      FLOAT_PRODUCT " --tiled --ways 4  # calls=3\n" FLOAT_PRODUCT "  # calls=2\n");
	assert_contains(analyze("bench", "--dialect", "diag", "given.log").out,
			"# no equivalent: hipblasLtMatmul ");
	assert_contains(
		script_of(FLOAT_ROW("bias_vector: true", "activation_type: tanh, call_count: 1")),
		" --bias_vector --bias_type f32_r --activation_type tanh  #");
	assert_contains(
		script_of(ROW(SINGLE, "scaleA: 77", "f2_r", "f32_r", "c_f32_r", "call_count: 1")),
		" --scaleA 77 --a_type f2_r --b_type f2_r  #");
	struct outcome outcome =
		bench_of(FLOAT_ROW("yaml: x", "call_count: 1") FLOAT_ROW(PLAIN, "call_count: 1"));
	cr_assert_str_eq(outcome.out, FLOAT_PRODUCT "  # calls=1\n");
	assert_contains(outcome.err, "1 recognised but not understood");
}

Test(hipblaslt_logs, a_trace_line_alone_says_what_it_cannot_show)
{
	assert_script(FP8_TRACE, FP8_LINE("") "  # calls=1 unknown=ordera,orderb,scalea,scaleb\n");
	assert_contains(bench_of(TRACE("R_32F", "R_32F", " tiles=4")).out, " unknown=tiles\n");
}

Test(hipblaslt_logs, the_fullest_form_of_a_call_gives_its_one_line)
{
	assert_script(
		FP8_TRACE FP8_TRACE FP8_TRACE FP8_ROW("scaleA: 1, scaleB: 1", 2) FP8_ROW(PLAIN, 1),
		FP8_LINE(" --scaleA 1 --scaleB 1") "  # calls=2\n" FP8_LINE("") "  # calls=1\n");
	/* Two threads, whose lines cross. */
	const char *floats = LOGGED(NO_STRIDES, "--batch_count 1", TYPES("f32_r", "f32_r"));
	const char *fp8 = FP8_LOGGED("--scaleA 1 --scaleB 1");
	const char *script = script_of(
		formatted(FP8_TRACE TRACE("R_32F", "R_32F", "") "%s\n%s\n" FP8_TRACE "%s\n" FP8_ROW(
				  "scaleA: 1, scaleB: 1", 2) FLOAT_ROW(PLAIN, "call_count: 1"),
			  fp8, floats, fp8));
	cr_assert_str_eq(script, formatted("%s  # calls=2\n%s  # calls=1\n", fp8, floats));
}

Test(hipblaslt_logs, lines_are_ranked_by_operations_that_count_the_batch)
{
	assert_script("hipblaslt-bench -m 9\nhipblaslt-bench -m 2 --batch_count 5\n",
		      "hipblaslt-bench -m 2 --batch_count 5  # calls=1\n"
		      "hipblaslt-bench -m 9  # calls=1\n");
}

Test(hipblaslt_logs, trace_lines_keep_their_order)
{
	write_text("given.log", FP8_TRACE TRACE("R_32F", "R_32F", "") FP8_TRACE);
	assert_calls(read_calls("given.log"),
		     "hipblasLtMatmul .ended=null dtype=HIP_R_16BF .pid=71",
		     "hipblasLtMatmul .ended=null dtype=HIP_R_32F",
		     "hipblasLtMatmul .ended=null dtype=HIP_R_16BF");
}

#define CUBLASLT(layout, d_type, options, beta) \
	"[2026-02-03 10:00:01][cublasLt][77][Trace][cublasLtMatmul] A=0X10 Adesc=[type=R_8F_E4M3 " \
	"rows=64 cols=48 ld=72" layout "] B=0X20 Bdesc=[type=R_8F_E4M3 rows=64 cols=32 ld=80] " \
	"C=0X30 Cdesc=[type=R_16BF rows=48 cols=32 ld=56] D=0X40 Ddesc=[type=" d_type " rows=48 " \
	"cols=32 ld=88] computeDesc=[computeType=COMPUTE_32F scaleType=R_32F transa=OP_T" options \
	"] algo=[algoId=67] workSpace=0X0 workSpaceSizeInBytes=0 beta=" beta " stream=0X0\n"

static const char *for_rocm(const char *log)
{
	write_text("given.log", log);
	return analyze("bench", "--dialect", "rocm", "given.log").out;
}

Test(hipblaslt_logs, cublaslt_scales_are_on_both_kinds_of_line)
{
	const char *log = CUBLASLT("", "R_16BF",
				   " aScalePointer=0x50 bScalePointer=0x60 "
				   "fastAccumulationFlag=1 bScaleMode=OUTER_VEC_32F",
				   "0");
	assert_contains(script_of(log), " --scalea SCALE_SCALAR_32F --scaleb SCALE_OUTER_VEC_32F "
					"--scalec SCALE_NONE --scaled SCALE_NONE --amaxd 0 "
					"--fastaccum 1 --batchmode CUBLASLT_BATCH_MODE_STRIDED "
					"--biastype -1 --auxtype -1 --scaleout SCALE_NONE "
					"--scaleaux SCALE_NONE --smcounttarget 0  #");
	assert_contains(for_rocm(log), " --scaleA 1 --scaleB 2" TYPES("f8_r", "bf16_r"));
	assert_hipblaslt_takes("[7d]*", for_rocm(log));
	assert_contains(script_of(CUBLASLT(" batchMode=POINTER_ARRAY", "R_16BF", "", "0")),
			"--batchmode CUBLASLT_BATCH_MODE_POINTER_ARRAY");
}

Test(hipblaslt_logs, cublaslt_bias_type_and_output_scale_are_read)
{
	const char *bias =
		CUBLASLT("", "R_16BF", " epilogue=EPILOGUE_BIAS biasDataType=R_16F", "0");
	const char *blocks =
		CUBLASLT("", "R_4F_E2M1",
			 " dOutScalePointer=0x70 dOutScaleMode=VEC16_UE4M3 smCountTarget=90", "0");
	assert_contains(script_of(bias), " --biastype CUDA_R_16F ");
	assert_contains(for_rocm(bias), " --bias_type f16_r");
	assert_contains(script_of(blocks),
			" --scaleout SCALE_VEC16_UE4M3 --scaleaux SCALE_NONE --smcounttarget 90 ");
	assert_contains(for_rocm(blocks), "# no equivalent: ");
}

Test(hipblaslt_logs, what_hipblaslt_lacks_of_cublaslt_is_named)
{
	assert_contains(for_rocm(CUBLASLT("", "R_16BF",
					  " aScalePointer=0x50 "
					  "aScaleMode=BLK128x128_32F epilogueAuxAmaxPointer=0x70",
					  "0")),
			" unknown=alpha,scalea,epilogueAuxAmaxPointer\n");
	assert_contains(for_rocm(CUBLASLT("", "R_8F_E4M3", " amaxDPointer=0x70", "0")),
			" --amaxD" TYPES("f8_r", "f8_r"));
	assert_contains(for_rocm(CUBLASLT("", "R_8F_E4M3", "", "1")), "# no equivalent: ");
}
