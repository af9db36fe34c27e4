/* hipblasLtMatmul's descriptors and bench lines, on a stand-in. The numbers are those of AMD's
 * headers, and programs/hipblaslt_calls.c says what the steps take. */
#include "hipblaslt_support.h"
#include "support/subjects.h"

#include <string.h>

#define PROGRAM "hipblaslt-calls"
#define STANDIN "libhipblaslt-standin.so"

#define LAYOUTS(input, output) \
	" layout=0," #input ",64,48,72 layout=1," #input ",64,32,80 layout=2," #output \
	",48,32,56 layout=3," #output ",48,32,88"
#define PRODUCT(input, output) "describe=2,0 set=0,112,4" LAYOUTS(input, output)
#define FLOATS PRODUCT(0, 0)
#define HALVES PRODUCT(2, 2)
#define FNUZ PRODUCT(1000, 14)
#define SCALED " set=5,0x7000,8 set=6,0x8000,8"
#define BATCH \
	" set-layout=0,0,3,4 set-layout=1,0,3,4 set-layout=2,0,3,4 set-layout=3,0,3,4" \
	" set-layout=1,1,2560,8 set-layout=2,1,1792,8 set-layout=3,1,5000000000,8"
#define MATMUL "hipblasLtMatmul m=48 n=32 k=64 "

/* A release is known by the name of its library's file. */
static const struct release {
	const char *data;
	const char *file;
} releases[] = {
	{"6.0.0", "libhipblaslt.so.0.6.60000"},	 {"6.1.2", "libhipblaslt.so.0.7.60102"},
	{"6.2.2", "libhipblaslt.so.0.8.60202"},	 {"6.3", "libhipblaslt.so.0.10.60300"},
	{"6.4.2", "libhipblaslt.so.0.12.60402"}, {"7.1.1", "libhipblaslt.so.1.1"},
	{"7.2.4", "libhipblaslt.so.1.2.70204"},	 {"develop-2026", "libhipblaslt.so"},
};

enum {
	ROCM_6_0,
	ROCM_6_1,
	ROCM_6_2,
	ROCM_6_3,
	ROCM_6_4,
	ROCM_7_1,
	ROCM_7_2,
	NEWEST
};

static const char *script_on(int release, const char *words)
{
	const char *folder = scratch_path(releases[release].data);
	const char *install = "mkdir -p \"$0\"; cp \"$1\" \"$0/$2\"; ln -sf \"$2\" "
			      "\"$0/$3\"; rm -f trace.bin";
	run_ok(COMMAND(.argv = LIST("sh", "-ec", install, folder, program_path(STANDIN),
				    releases[release].file, STANDIN)));
	expect_output(COMMAND(.argv = steps(PROGRAM, words),
			      .env = LIST(formatted("LD_LIBRARY_PATH=%s", folder))),
		      "");
	return analyze("bench", "trace.bin").out;
}

Test(hipblaslt_tracing, a_product_has_its_whole_shape)
{
	assert_calls(trace_steps(PROGRAM, PRODUCT(2, 14) " matmul", ""), "hipblasLtCreate",
		     MATMUL "transa=T transb=N atype=HIP_R_16F btype=HIP_R_16F ctype=HIP_R_16BF "
			    "dtype=HIP_R_16BF lda=72 ldb=80 ldc=56 ldd=88 batchcount=1 alpha=0.5 "
			    "beta=0 computetype=HIPBLAS_COMPUTE_32F scaletype=HIP_R_32F "
			    "epilogue=HIPBLASLT_EPILOGUE_DEFAULT scalea=SCALE_NONE amaxd=0 "
			    "ordera=HIPBLASLT_ORDER_COL workspacesizeinbytes=4096 "
			    "stream=\"0x5100\" @" STANDIN);
}

Test(hipblaslt_tracing, a_plain_line_suits_every_release)
{
	const char *script = script_on(
		NEWEST, FLOATS " matmul set=100,0,8 set=103,0x7f800000,4 set=33,0,4 matmul");
	cr_assert_str_eq(strtok(formatted("%s", script), "#"), FLOAT_PRODUCT "  ");
	assert_contains(script, "# calls=2");
	assert_lacks(script, "unknown=");
	assert_hipblaslt_takes("*", script);
}

Test(hipblaslt_tracing, a_descriptor_holds_what_was_last_set_with_success)
{
	assert_calls(trace_steps(PROGRAM,
				 HALVES SCALED " set=1,112,2 set=2,0x500000024,8 copy matmul"
					       " set=5,0,8 matmul describe=2,0 matmul forget"
					       " device-alpha matmul",
				 "refused\n"),
		     "hipblasLtCreate",
		     MATMUL
		     "transb=N epilogue=HIPBLASLT_EPILOGUE_GELU_BIAS scalea=SCALE_SCALAR_32F",
		     MATMUL "scalea=SCALE_NONE scaleb=SCALE_SCALAR_32F",
		     "hipblasLtMatmul k=48 transa=N epilogue=HIPBLASLT_EPILOGUE_DEFAULT "
		     "scaleb=SCALE_NONE",
		     "hipblasLtMatmul k=null transa=null scalea=null alpha=null");
}

Test(hipblaslt_tracing, scalars_are_read_only_on_the_host_and_in_their_own_type)
{
	assert_calls(trace_steps(PROGRAM,
				 FLOATS
				 " set=13,4,4 device-alpha matmul set=13,1,4 device-beta copy"
				 " matmul describe=7,1 doubles matmul describe=7,0 doubles matmul "
				 "describe=0,2 matmul",
				 ""),
		     "hipblasLtCreate", MATMUL "alpha=null beta=0", MATMUL "alpha=null beta=null",
		     "hipblasLtMatmul alpha=0.1 beta=0.2", "hipblasLtMatmul alpha=0.1 beta=0.2",
		     "hipblasLtMatmul alpha=null beta=null");
}

/* What the releases from `since` to `until` can be told, and what their line then has. */
static const struct feature {
	int since, until;
	const char *steps;
	const char *words;
} features[] = {
	{ROCM_6_0, NEWEST, HALVES BATCH,
	 "--stride_a 0 --stride_b 2560 --stride_c 1792 --stride_d 5000000000 --alpha 0.500000 "
	 "--beta 0.000000 --transA T --transB N --batch_count 3" TYPES(
		 "f16_r", "f16_r") " --compute_type f32_r --any_stride  #"},
	{ROCM_6_0, NEWEST, HALVES BATCH " set-layout=0,1,3456,8", "--compute_type f32_r  #"},
	{ROCM_6_0, NEWEST, HALVES " set=2,6,4 set=4,0,4",
	 "--bias_type f32_r --compute_type f32_r --activation_type relu"},
	{ROCM_6_0, NEWEST, HALVES " set=2,164,4 set=11,128,8", "--ldd 88 --lde 128"},
	{ROCM_6_0, NEWEST, HALVES " set=2,208,4",
	 "--gradient --use_e --bias_vector --bias_source d"},
	{ROCM_6_0, ROCM_7_2, HALVES " set=2,512,4", "--bias_source b --a_type"},
	{NEWEST, NEWEST, HALVES " set=2,512,4", "--bias_source b --bias_stride 32 --a_type"},
	{ROCM_6_0, NEWEST, "describe=6,0" LAYOUTS(0, 0), "--compute_type xf32_r"},
	{ROCM_6_0, NEWEST, "describe=4,0" LAYOUTS(0, 0), "--compute_type f32_f16_r"},
	{ROCM_6_2, NEWEST, "describe=5,0" LAYOUTS(0, 0), "--compute_type f32_bf16_r"},
	{ROCM_6_0, NEWEST, "describe=7,1 doubles" LAYOUTS(1, 1), "--compute_type f64_r"},
	{ROCM_6_1, NEWEST, "describe=9,10" LAYOUTS(3, 10), "--b_type i8_r --c_type i32_r"},
	{ROCM_6_0, ROCM_6_0, HALVES " set=13,1,4", "--scaleAlpha_vector"},
	{ROCM_6_1, NEWEST, HALVES " set=13,4,4", "--scaleAlpha_vector"},
	{ROCM_6_0, ROCM_6_4, FNUZ " set=2,4,4", TYPES("f8_r", "bf16_r") " --bias_type bf16_r"},
	{ROCM_7_1, NEWEST, FNUZ " set=2,4,4", TYPES("f8_fnuz_r", "bf16_r") " --bias_type bf16_r"},
	{ROCM_6_0, ROCM_6_4, PRODUCT(1001, 2), TYPES("bf8_r", "f16_r")},
	{ROCM_7_1, NEWEST, PRODUCT(1001, 2), TYPES("bf8_fnuz_r", "f16_r")},
	{ROCM_6_0, ROCM_6_0, FNUZ SCALED, "unknown=scalea,scaleb\n"},
	{ROCM_6_1, ROCM_6_2, FNUZ SCALED, "--scaleA --scaleB --a_type"},
	{ROCM_6_3, ROCM_6_3, FNUZ SCALED, "--scaleA s --scaleB s"},
	{ROCM_6_4, NEWEST, FNUZ SCALED, "--scaleA 1 --scaleB 1"},
	{ROCM_6_3, ROCM_6_3, FNUZ " set=102,8,8 set=103,8,8 set=6,8,8", "--scaleA v --scaleB s"},
	{ROCM_6_4, ROCM_6_4, FNUZ " set=102,8,8 set=103,8,8", "--scaleA 2 --scaleB 2"},
	{ROCM_7_1, NEWEST, FNUZ " set=31,3,4" SCALED, "--scaleA 2 --scaleB 1"},
	{ROCM_7_1, NEWEST, PRODUCT(33, 2) SCALED " set=31,2,4 set=32,2,4",
	 "--scaleA 3 --scaleB 3 --a_type f4_r"},
	{NEWEST, NEWEST, PRODUCT(33, 2) SCALED " set=31,1,4 set=32,1001,4",
	 "--scaleA 6 --scaleB 1001"},
	{NEWEST, NEWEST, PRODUCT(28, 2) SCALED " set=31,2000,4", "unknown=scalea\n"},
	{ROCM_6_2, ROCM_6_4, PRODUCT(1000, 1000) " set=8,8,8 set=14,8,8", "unknown=scaled\n"},
	{ROCM_7_1, NEWEST, PRODUCT(28, 28) " set=7,8,8 set=8,8,8 set=14,8,8",
	 "--scaleC 1 --scaleD 1 --amaxD"},
	{ROCM_7_1, NEWEST, HALVES " set-layout=0,3,101,4", "--swizzleA --a_type"},
	{ROCM_7_1, NEWEST, FNUZ " set-layout=1,3,100,4", "--swizzleB --a_type"},
	{ROCM_7_1, NEWEST, PRODUCT(28, 28) " set=2,160,4 set=22,2,4", "--aux_type f16_r"},
	{ROCM_7_1, NEWEST, HALVES " set=2,65540,4", "--activation_type swish"},
	{ROCM_7_1, NEWEST, HALVES " set=2,131072,4 set=103,0x40c00000,4",
	 "--activation_type clamp  #"},
	{ROCM_7_2, ROCM_7_2, HALVES " set=2,262144,4", "unknown=epilogue\n"},
	{ROCM_6_2, NEWEST, HALVES " set=100,1000,4", "unknown=otherattribute\n"},
	{NEWEST, NEWEST, HALVES BATCH " set=2,4,4 set=23,48,4", "--bias_stride 48"},
	{NEWEST, NEWEST, HALVES BATCH " set-layout=0,7,1,4", "--batch_count 3 --batch_mode 1"},
};

static void check_features(int release)
{
	const char *words = "";
	for (size_t i = 0; i < COUNT(features); i++)
		if (features[i].since <= release && release <= features[i].until)
			words = formatted("%s%s%s matmul", words, *words ? " " : "",
					  features[i].steps);
	const char *script = script_on(release, words);
	for (size_t i = 0; i < COUNT(features); i++)
		if (features[i].since <= release && release <= features[i].until)
			assert_contains(script, features[i].words);
	assert_hipblaslt_takes(releases[release].data, script);
}

Test(hipblaslt_tracing, each_release_gets_lines_that_its_client_takes)
{
	for (int release = ROCM_6_0; release <= NEWEST; release++)
		check_features(release);
}

Test(hipblaslt_tracing, calls_that_differ_in_what_no_flag_says_stay_apart)
{
	const char *script = script_on(NEWEST, FLOATS " matmul matmul set=33,64,4 matmul");
	cr_assert_eq(count_occurrences(script, FLOAT_PRODUCT "  #"), 2, "%s", script);
	cr_assert_eq(count_occurrences(script, "unknown=otherattribute\n"), 1, "%s", script);
}

Test(hipblaslt_tracing, a_row_major_product_has_no_line)
{
	assert_contains(script_on(NEWEST, FLOATS " set-layout=0,3,1,4 matmul"),
			"# no equivalent: hipblasLtMatmul ");
}

Test(hipblaslt_tracing, a_product_is_translated_with_its_scales)
{
	trace_steps(PROGRAM, FNUZ SCALED " set=32,3,4 set=2,36,4 matmul set=33,64,4 matmul", "");
	const char *script = analyze("bench", "--dialect", "diag", "trace.bin").out;
	assert_contains(script,
			"diag-bench cublasLtMatmul --alpha 0.5 --beta 0 --transa T --transb "
			"N --m 48 --n 32 --k 64 --atype CUDA_R_8F_E4M3 ");
	assert_contains(script, "--epilogue CUBLASLT_EPILOGUE_GELU_BIAS --scalea SCALE_SCALAR_32F "
				"--scaleb SCALE_OUTER_VEC_32F --scalec SCALE_NONE ");
	assert_contains(script, "# no equivalent: hipblasLtMatmul ");
}
