/* Logged calls that the catalog lacks, among them MKL's transforms. mkl-torch.log is from
 * tests/e2e/logs/programs/torch_logged.py. */
#include "log_support.h"
#include "support/installed.h"

#include <stdlib.h>

#define MIXED_LOG \
	"MKL_VERBOSE SGEMM(N,N,40,24,56,0x10,0x20,40,0x30,56,0x40,0x50,40) 20.00us CNR:OFF\n" \
	"MKL_VERBOSE MKL_DOMATCOPY(R, T, 300, 400, 2.500000, 0x10, 400, 0x20, 300) 60.00ms " \
	"CNR:OFF\n" \
	"MKL_VERBOSE FFT(dcfi48x32x16,tLim:2,desc:0x55aa40) 19.99ms CNR:OFF\n" \
	"MKL_VERBOSE FFT(dcfi48x32x16,tLim:1,unaligned_input,desc:0x55aa80) 19.99ms CNR:OFF\n"
#define FFT_CALL \
	"fft n=48,32,16 howmany=1 precision=double domain=complex direction=forward " \
	"placement=in_place"

Test(log_uncatalogued, keeps_name_count_and_time_in_every_view)
{
	assert_contains(bench_of(MIXED_LOG).out,
			"# no equivalent: mkl_domatcopy arg1=R arg2=T arg3=300 arg4=400 arg5=2.5 "
			"arg7=400 arg9=300"
			"  # calls=1 total=60.0ms\n# no equivalent: " FFT_CALL
			"  # calls=2 total=40.0ms\n");
	const char *report = analyze("given.log").out;
	assert_contains(report, " 60.0%  mkl_domatcopy\n");
	assert_contains(report, " 40.0%  fft\n");
	assert_contains(report, " 0.0%  sgemm\n");
	const char *row = "{'name': 'fft', 'calls': 2, 'total_ns': 39980000}";
	assert_json(json_at(analyze_json("profile", "given.log"), "profile.1"), row);
	assert_json(json_at(analyze_json("shapes", "given.log"), "shapes.1"), row);
	assert_json(json_at(analyze_json("bench", "given.log"), "no_equivalent.1"), row);
	assert_json(json_at(read_calls("given.log"), "2"),
		    "{'name': 'fft', 'duration_ns': 19990000, 'args': {'n': [48, 32, 16], "
		    "'howmany': 1}}");
	assert_contains(analyze("export", "--format", "folded", "given.log").out, "fft 39980000\n");
	assert_contains(analyze("export", "--format", "html", "given.log").out,
			"n=48,32,16 howmany=1");
}

Test(log_uncatalogued, is_compared_and_fitted)
{
	for (int n = 1; n <= 4; n *= 2)
		write_text(formatted("%d.log", n),
			   formatted("MKL_VERBOSE FFT(scfi64*%d,tLim:1,desc:0x10) %d.00ms\n", n,
				     n * n));
	assert_contains(rest_of_line(analyze("diff", "1.log", "4.log").out, "1.00ms"), "16.0ms");
	const cJSON *fits = json_at(analyze_json("scale", "1=1.log", "2=2.log", "4=4.log"), "fits");
	assert_json(json_at(fits, "0"), "{'name': 'fft', 'metric': 'time', 'exponent': 2}");
	assert_json(json_at(fits, "1"), "{'name': 'fft', 'metric': 'flops', 'exponent': 1}");
}

static void assert_has_shape(const char *log, const char *expected, const char *pattern,
			     double flops)
{
	write_text("one.log", run_ok(COMMAND(.argv = LIST("grep", pattern, log))).out);
	const cJSON *shapes = json_at(analyze_json("shapes", "one.log"), "shapes");
	assert_json(shapes, formatted("[%s]", expected));
	const char *program =
		"{ sum += $3 * ($3 ~ /ns/ ? 1 : $3 ~ /us/ ? 1e3 : $3 ~ /ms/ ? 1e6 : 1e9) }"
		"END { printf \"%.0f\", sum }";
	double ns = strtod(
		run_ok(COMMAND(.argv = LIST("awk", program, "one.log"), .env = LIST("LC_ALL=C")))
			.out,
		NULL);
	assert_number(shapes, "0.total_ns", ns);
	cr_assert_float_eq(json_number(shapes, "0.gflops") * ns, flops, flops * 1e-6);
}

/* A complex transform of N points counts as 5 N log2 N operations, and a real one as half. */
static void assert_is_of_the_script(const char *log)
{
	assert_contains(analyze("bench", log).err, " 0 not understood");
	assert_has_shape(
		log,
		"{'calls': 4, 'args': {'n': [16, 32], 'howmany': 6, 'precision': 'double', "
		"'domain': 'complex', 'direction': 'forward', 'placement': 'out_of_place'}}",
		"FFT(d", 4 * 6 * 5 * 512 * 9);
	assert_has_shape(log,
			 "{'calls': 1, 'args': {'n': [64], 'howmany': 10, 'precision': 'single', "
			 "'domain': 'real', 'direction': 'backward', 'input_distance': 33}}",
			 "FFT(s", 10 * 2.5 * 64 * 6);
	assert_has_shape(log,
			 "{'name': 'sgemm_batch', 'calls': 1, 'args': {'m': 20, 'n': 40, 'k': 30, "
			 "'group_size': 5}}",
			 "_BATCH", 5 * 2 * 20 * 40 * 30);
}

Test(log_uncatalogued, reads_mkls_transforms_and_batches)
{
	assert_is_of_the_script(sample_log("mkl-torch"));
}

Test(log_uncatalogued, reads_what_mkl_logs_for_pytorch_now)
{
	write_text("torch.log",
		   run_ok(COMMAND(.argv = LIST(require_cached("mkl/bin/python", "extra"),
					       script_path("logs", "torch_logged.py")),
				  .env = LIST("MKL_VERBOSE=1")))
			   .out);
	assert_is_of_the_script("torch.log");
}

Test(log_uncatalogued, reads_mkls_other_forms)
{
	const char *script =
		bench_of("MKL_VERBOSE FFT(scbo/6:40:1x5:8:6*8:1:30,bScale:0.5,tLim:1,desc:0x10) "
			 "6ms\n"
			 "MKL_VERBOSE FFT(qqqq9,tLim:1,desc:0x10) 5ms\n"
			 "MKL_VERBOSE PDGETRF(9,8,0x10,1,nb={4,4},myid=3) 4,5ms\n"
			 "MKL_VERBOSE oneapi::mkl::blas::gemm<float>(0x10,ColumnMajor,24,(1,0)) "
			 "3ms GPU0\n"
			 "MKL_VERBOSE DDOT(4,0x10,1) 2ms\n")
			.out;
	cr_assert_str_eq(
		script,
		"# no equivalent: fft n=6,5 howmany=8 precision=single domain=complex "
		"direction=backward "
		"placement=out_of_place storage=split input_strides=0,40,8 output_strides=0,1,6 "
		"input_distance=1 output_distance=30 bScale=0.5  # calls=1 total=6.00ms\n"
		"# no equivalent: fft arg1=qqqq9  # calls=1 total=5.00ms\n"
		"# no equivalent: pdgetrf arg1=9 arg2=8 arg4=1 nb={4,4} myid=3  # calls=1 "
		"total=4.50ms\n"
		"# no equivalent: oneapi::mkl::blas::gemm<float> arg2=ColumnMajor arg3=24 "
		"arg4=(1,0)  # calls=1 total=3.00ms\n"
		"# no equivalent: ddot arg1=4 arg3=1  # calls=1 total=2.00ms\n");
}

Test(log_uncatalogued, a_complex_result_is_no_argument)
{
	cr_assert_str_eq(bench_of("MKL_VERBOSE ZDOTC(0x10,7,0x20,1,0x30,2) 1us\n").out,
			 "diag-bench zdotc --n 7 --incx 1 --incy 2  # calls=1 total=1.00us\n");
}

#define CUBLAS_BLOCK(name) \
	"I! cuBLAS (v14.0.0) function cublasStatus_t " name "(cublasHandle_t, int) called:\n" \
	"i!  handle: type=cublasHandle_t; val=POINTER (IN HEX:0x0x20)\n" \
	"i!  trans: type=cublasOperation_t; val=CUBLAS_OP_T(1)\n" \
	"i!  n: type=int; val=48\n" \
	"i!Process=9; Thread=1; GPU=0; Handle=POINTER (IN HEX:0x0x20); " \
	"MathMode=CUBLAS_DEFAULT_MATH\n"
#define CUSOLVER_LINE(name) \
	"[2026-01-31 12:00:00][cusolverDn][7][Api][" name \
	"] handle=0x1 n=8 dataTypeA=CUDA_R_64F A=0x10\n"

Test(log_uncatalogued, keeps_nvidias_new_functions_and_lists_those_that_compute)
{
	struct outcome outcome = bench_of(
		CUBLAS_BLOCK("cublasSnew") CUBLAS_BLOCK("cublasSnew") CUBLAS_BLOCK("cublasSetNew")
			CUSOLVER_LINE("cusolverDnXnew_bufferSize") CUSOLVER_LINE("cusolverDnXnew"));
	cr_assert_str_eq(outcome.out,
			 "# no equivalent: cublasSnew trans=CUBLAS_OP_T n=48  # calls=2\n"
			 "# no equivalent: cusolverDnXnew n=8 dataTypeA=CUDA_R_64F  # calls=1\n");
	assert_contains(outcome.err, "5 records used, 0 not understood");
	cr_assert_eq(calls_named(json_at(analyze_json("profile", "given.log"), "profile"),
				 "cublasSetNew"),
		     1);
}
