/* oneDNN's log. onednn.log is from tests/e2e/logs/programs/torch_logged.py, and onednn-releases.log
 * has the forms that the source of each release prints. */
#include "log_support.h"
#include "support/installed.h"

#include <stdlib.h>
#include <string.h>

#define RELEASES_LOG sample_log("onednn-releases")
#define EXEC "onednn_verbose,v1,primitive,exec,cpu,"
#define PRODUCT \
	"matmul,gemm:jit,undef,src:f32::blocked:ab::f0 wei:f32::blocked:ba::f0 " \
	"dst:f32::blocked:ab::f0,"
#define PRODUCT_LINE "benchdnn --matmul --mode=P --dt=f32:f32:f32 --stag=ab --wtag=ba --dtag=ab "

/* In nanoseconds, and by other means than the product's. */
static double logged_time(const char *log, const char *kind)
{
	const char *program =
		formatted("/,exec,cpu,%s,/ { sum += $NF } END { printf \"%%f\", sum * 1e6 }", kind);
	return strtod(
		run_ok(COMMAND(.argv = LIST("awk", "-F,", program, log), .env = LIST("LC_ALL=C")))
			.out,
		NULL);
}

static void assert_flops(const char *log, const char *name, int row, double flops)
{
	const cJSON *shape =
		json_at(analyze_json("shapes", "--select", name, log), formatted("shapes.%d", row));
	double total = json_number(shape, "gflops") * json_number(shape, "total_ns");
	cr_assert_float_eq(total / json_number(shape, "calls"), flops, flops * 1e-6, "%s: %f", name,
			   total);
}

static void assert_is_of_the_script(const char *log)
{
	const cJSON *profile = json_at(analyze_json("profile", log), "profile");
	cr_assert_eq(calls_named(profile, "dnnl_convolution"), 3 + 2);
	cr_assert_eq(calls_named(profile, "dnnl_matmul"), 2);
	for (const char *const *kind = LIST("convolution", "matmul", "reorder"); *kind; kind++) {
		const cJSON *row = only_named(profile, formatted("dnnl_%s", *kind));
		cr_assert_float_eq(json_number(row, "total_ns"), logged_time(log, *kind),
				   json_number(row, "calls"));
	}
	/* Each output has a 3x3 kernel over the 4 channels of its group. */
	for (int row = 0; row < 3; row++)
		assert_flops(log, "dnnl_convolution", row, 2.0 * (2 * 16 * 5 * 4) * (3 * 3 * 4));
	assert_flops(log, "dnnl_matmul", 0, 2 * 5 * 9 * 8);

	struct outcome outcome = analyze("bench", log);
	assert_contains(outcome.err, " 0 not understood");
	assert_contains(rest_of_line(outcome.out, "benchdnn --conv --mode=P --dir=FWD_D "),
			"--bia-dt=f32 --attr-scratchpad=user "
			"g2mb2_ic8oc16_ih12oh5kh3sh2dh1ph1_iw10ow4kw3sw2dw1pw1  # calls=3 ");
	assert_contains(rest_of_line(outcome.out, "--dir=BWD_W "), "--bia-dt=f32 ");
	assert_lacks(rest_of_line(outcome.out, "--dir=BWD_D "), "--bia-dt");
	assert_contains(rest_of_line(outcome.out, "benchdnn --matmul --mode=P --dt=u8:s8:u8 "),
			"--attr-post-ops=eltwise_relu 5x8:8x9  # calls=2 ");
}

Test(log_onednn, counts_and_times_executions_alone)
{
	assert_is_of_the_script(sample_log("onednn"));
	assert_contains(analyze(sample_log("onednn")).out, "oneDNN: v3.12.0");
}

Test(log_onednn, reads_what_pytorch_logs_now)
{
	write_text("torch.log",
		   run_ok(COMMAND(.argv = LIST(require_cached("mkl/bin/python", "extra"),
					       script_path("logs", "torch_logged.py")),
				  .env = LIST("ONEDNN_VERBOSE=all", "ONEDNN_VERBOSE_TIMESTAMP=1")))
			   .out);
	assert_is_of_the_script("torch.log");
}

Test(log_onednn, keeps_what_changes_the_work_in_every_release)
{
	static const char *const lines[] = {
		"benchdnn --conv --mode=P --dir=FWD_D --alg=direct --bia-dt=f32 "
		"mb3_g2ic16oc32_ih9oh7kh3sh1dh0ph0_iw9ow7kw3sw1dw0pw0  # calls=1 total=20.0ms "
		"unknown=dt,stag,wtag,dtag\n",
		"benchdnn --conv --mode=P --dir=FWD_I --alg=wino --dt=f32:f32:f32 "
		"--stag=aBcd16b --wtag=any --dtag=aBcd16b --allow-enum-tags-only=false "
		"mb1_ic64oc64_ih8oh8kh3sh1dh0ph1_iw8ow8kw3sw1dw0pw1  # calls=1 total=19.0ms\n",
		"benchdnn --matmul --mode=P --dt=f32:f32:f32 --stag=abc --wtag=acb --dtag=abc "
		"--bia-dt=f32 --attr-scratchpad=user --attr-post-ops=sum:2+eltwise_tanh "
		"4x10x20:4x20x30  # calls=1 total=18.0ms unknown=bia_mask,eltwise_bounded_relu\n",
		"benchdnn --conv --mode=P --dir=FWD_I --alg=direct --dt=u8:s8:u8 --stag=acb "
		"--wtag=any --dtag=acb --bia-dt=s32 "
		"--attr-zero-points=src:common:5+dst:common:1 --attr-post-ops=eltwise_relu:0:0 "
		"mb1_ic8oc8_iw20ow18kw3sw1dw0pw0  # calls=1 total=17.0ms "
		"unknown=oscale,zero_point_values,post_op_scale\n",
		"benchdnn --matmul --mode=P --dt=bf16:bf16:f32 --stag=abcd --wtag=abdc "
		"--dtag=abcd --attr-fpmath=bf16 --attr-post-ops=binary_add:f32:9:abcd "
		"2x3x10x20:1x3x20x30  # calls=1 total=16.0ms\n",
		"benchdnn --matmul --mode=P --engine=gpu:1 --dt=f8_e4m3:f8_e5m2:f16 --wtag=any "
		"--dtag=ab --strides=64x1:: --bia-dt=f16 --bia_mask=2 --attr-acc-mode=f16 "
		"--attr-scales=src0:common:0.5+wei:per_oc 10x20:20x30  # calls=1 total=15.0ms "
		"unknown=scale_values\n",
		"benchdnn --matmul --mode=P --dt=f32:s4:f32 --stag=abc --wtag=cab --dtag=abc "
		"--allow-enum-tags-only=false --attr-fpmath=strict:true --attr-acc-mode=relaxed"
		" --attr-rounding-mode=dst:stochastic --attr-deterministic=1 "
		"--attr-scales=src0:host_scalar:0.5:f32+wei:6:f16:32x1+dst:mx:e8m0:1x32 "
		"--attr-zero-points=wei:per_oc:s4 --attr-precomputed-reductions=src0:7:s32:1x32"
		" 2x8x64:1x64x64  # calls=1 total=14.0ms unknown=scale_values\n",
		"benchdnn --matmul --mode=P --dt=f32:f32:f32 --stag=ab --wtag=ab --dtag=ab "
		"--attr-post-ops=eltwise_clip:-1e07:1e07+binary_select:f32.3.ab+prelu:2 "
		"--attr-dropout=0.5:1:any:0:0 --runtime_dims_masks=1:0 8x16:16x12  # calls=1 "
		"total=13.0ms unknown=select_condition,dropout_probability,new_thing\n",
		"benchdnn --matmul --mode=P --dt=f32:f32:f32 --wtag=ab --dtag=ab 8x16:16x12  # "
		"calls=1 total=12.0ms unknown=encoding\n",
		"benchdnn --conv --mode=P --dir=FWD_I --alg=direct --dt=f32:f32:f32 --stag=any "
		"--wtag=any --dtag=any --attr-post-ops=dw:k3s2p1:bf16 "
		"mb1_ic16oc16_ih64oh64kh1sh1dh0ph0_iw64ow64kw1sw1dw0pw0  # calls=1 total=11.0ms\n",
		"benchdnn --conv --mode=P --dir=BWD_D --alg=direct --dt=f32:f32:f32 "
		"--wtag=ABcd8b8a --dtag=acdb --strides=4000x400x20x1:: "
		"--allow-enum-tags-only=false "
		"mb2_ic8oc8_ih10oh8kh3sh1dh0ph0_iw10ow8kw3sw1dw0pw0  # calls=1 total=10.0ms\n",
	};
	struct outcome outcome = analyze("bench", RELEASES_LOG);
	for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
		assert_contains(outcome.out, lines[i]);
	cr_assert_eq(count_occurrences(outcome.out, "benchdnn "), sizeof lines / sizeof *lines);
	assert_contains(outcome.out,
			"# no equivalent: dnnl_sum problem=6x4 src=f32:ab src1=bf16:ba "
			"dst=f32:ab impl=simple:any  # calls=1 total=977ns\n");
	assert_contains(outcome.err, "17 records used, 0 not understood");
	assert_json(json_at(analyze_json("bench", RELEASES_LOG), "bench.0"),
		    "{'unknown': ['dt', 'stag', 'wtag', 'dtag']}");
}

Test(log_onednn, counts_operations_where_the_shape_gives_them)
{
	const char *log = RELEASES_LOG;
	assert_flops(log, "dnnl_convolution", 0, 2.0 * (3 * 32 * 7 * 7) * (3 * 3 * 8));
	assert_flops(log, "dnnl_matmul", 0, 4 * 2 * 10 * 30 * 20);
	assert_flops(log, "dnnl_matmul", 1, 2 * 3 * 2 * 10 * 30 * 20);
	assert_flops(log, "dnnl_gemm_api", 0, 2 * 10 * 30 * 20);
	assert_flops(log, "dnnl_brgemm", 0, 3 * 2 * 10 * 30 * 20);
	assert_flops(log, "dnnl_inner_product", 0, 2 * 5 * 9 * (7 * 2 * 3));
	/* Each input is spread over a kernel in each output channel. */
	assert_flops(log, "dnnl_deconvolution", 0, 2.0 * (2 * 8 * 12 * 10) * (3 * 3 * 4));
	const cJSON *sparse =
		json_at(analyze_json("shapes", "--select", "dnnl_matmul", log), "shapes.5");
	assert_string(sparse, "args.src", "f32:csr");
	assert_unknown(sparse, "gflops");
}

/* The checker takes a driver as a word, a value as the word after its flag, and no problem. */
Test(log_onednn, prints_only_options_that_benchdnn_has)
{
	const char *script = "\"$0\" bench \"$1\" \"$2\" | sed 's/ [^ ]*  #.*//; s/^benchdnn "
			     "--/benchdnn /; y/=/ /' |"
			     "python3 \"$3\" --lacks 3.9.2:--attr-precomputed-reductions";
	run_ok(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-analyze"), RELEASES_LOG,
				    sample_log("onednn"),
				    source_path("tests/clients/check_lines.py"))));
}

Test(log_onednn, gives_benchdnn_lines_in_no_other_dialect)
{
	for (const char *const *dialect = LIST("diag", "rocm"); *dialect; dialect++) {
		const char *script = analyze("bench", "--dialect", *dialect, RELEASES_LOG).out;
		cr_assert_eq(count_occurrences(script, "# no equivalent: dnnl_"), 17);
		assert_lacks(script, "benchdnn");
	}
}

Test(log_onednn, follows_a_template_with_other_fields)
{
	cr_assert_str_eq(
		bench_of("onednn_verbose,v2,primitive,info,template:operation,engine,primitive,"
			 "implementation,prop_kind,memory_descriptors,attributes,auxiliary,problem_"
			 "desc,exec_time,queue\n"
			 "onednn_verbose,v2,primitive,exec,cpu," PRODUCT ",,2x3:3x4,1.5,17\n"
			 "onednn_verbose,v2,primitive,exec,cpu," PRODUCT ",,2x3:3x4,1.5,18\n")
			.out,
		PRODUCT_LINE "2x3:3x4  # calls=2 total=3.00ms unknown=queue\n");
}

Test(log_onednn, keeps_a_tensor_and_a_setting_of_one_name)
{
	assert_contains(
		bench_of(EXEC "sdpa,ref,undef,msk:f16::blocked:ab::f0,,msk:2d,2x3:3x2:2x3,1\n").out,
		" msk=f16:ab msk_kind=2d ");
}

Test(log_onednn, reads_a_decimal_comma)
{
	cr_assert_str_eq(bench_of("onednn_verbose,v1,1700000000000,25,primitive,exec,cpu," PRODUCT
				  ",,2x3:3x4,1,25\n")
				 .out,
			 PRODUCT_LINE "2x3:3x4  # calls=1 total=1.25ms\n");
}

Test(log_onednn, reads_lines_that_a_terminal_wrapped)
{
	const char *log = sample_log("onednn");
	const char *whole = analyze("bench", "--format", "json", log).out;
	for (int width = 72; width <= 160; width++) {
		write_text("wrapped.log",
			   run_ok(COMMAND(.argv = LIST("fold", "-w", formatted("%d", width), log)))
				   .out);
		cr_expect_str_eq(analyze("bench", "--format", "json", "wrapped.log").out, whole,
				 "at width %d", width);
	}
}

Test(log_onednn, flags_a_line_that_may_have_lost_its_end)
{
	cr_assert_str_eq(bench_of(EXEC PRODUCT ",,2x3:3x4,12").out,
			 PRODUCT_LINE "2x3:3x4  # calls=1 total=12.0ms may_be_cut=1\n");
	cr_assert_str_eq(bench_of(EXEC PRODUCT ",,2x3:3x4\nDone\n").out,
			 PRODUCT_LINE "2x3:3x4  # calls=1 may_be_cut=1\n");
	struct outcome outcome =
		bench_of(EXEC PRODUCT "attr-post-ops:su\n" EXEC PRODUCT ",,2x3:3x4,12\n7\n");
	cr_assert_str_eq(outcome.out, PRODUCT_LINE "2x3:3x4  # calls=1 total=12.0ms\n");
	assert_contains(outcome.err, "1 recognised but not understood (first at line 1)");
}

#define PARTITION \
	"graph,exec,cpu,100002,sdp,q;k;v,;;,in0_f32:0:strided:undef:2x3:3s1,fpm:strict,sdp_t," \
	"dnnl_backend,"

Test(log_onednn, counts_a_partition_only_if_its_primitives_are_not_logged)
{
	write_text("graph.log",
		   "onednn_verbose,v1,1001.0,primitive,exec,cpu," PRODUCT ",,2x3:3x4,2\n"
		   "onednn_verbose,v1,1000.5," PARTITION "3\n"
		   "onednn_verbose,v1,1010.0,primitive,exec,cpu," PRODUCT ",,2x3:3x4,2\n"
		   "onednn_verbose,v1,1020.0," PARTITION "5\n");
	assert_json(json_at(analyze_json("profile", "graph.log"), "profile"),
		    "[{'name': 'dnnl_graph', 'calls': 1, 'total_ns': 5000000},"
		    " {'name': 'dnnl_matmul', 'calls': 2, 'total_ns': 4000000}]");
}

Test(log_onednn, lets_no_shell_code_through)
{
	const char *script =
		bench_of(EXEC PRODUCT
			 "attr-post-ops:sum:$(x)+eltwise_relu attr-fpmath:`x` $(x):1,,2x3:3x4,1\n")
			.out;
	cr_assert_str_eq(script, PRODUCT_LINE
			 "--attr-post-ops=eltwise_relu 2x3:3x4  # calls=1 total=1.00ms "
			 "unknown=post_ops,fpmath,attributes\n");
}
