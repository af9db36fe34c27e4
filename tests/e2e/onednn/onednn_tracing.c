/* oneDNN 2 from the system and oneDNN 3 from conda-forge. Each run is held against its own log. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <stdlib.h>
#include <string.h>

#define WITH_LOG "ONEDNN_VERBOSE=1", "OMP_NUM_THREADS=1"

static const char *system_prefix(void)
{
	require_system_file("libdnnl.so", "libdnnl-dev");
	return "/usr";
}

static const char *conda_prefix(void)
{
	require_cached("mkl/include/dnnl.h", "extra");
	return require_cached("mkl", "extra");
}

static void build_program(const char *prefix)
{
	run_ok(COMMAND(.argv = LIST("cc", "-o", "primitives", "-I", source_path("preload"), "-I",
				    formatted("%s/include", prefix), "-L",
				    formatted("%s/lib", prefix),
				    formatted("-Wl,-rpath,%s/lib", prefix),
				    script_path("onednn", "primitives.c"), "-ldnnl")));
}

/* The analyzer's output as sorted lines, less what `removed` matches. */
static char *sorted(const char *command, const char *input, const char *removed)
{
	return run_ok(COMMAND(.argv = LIST("sh", "-c",
					   "\"$0\" $1 \"$2\" | sed -E \"$3\" | grep dnn | sort",
					   build_path("diag-analyze"), command, input, removed)))
		.out;
}

static char *bench_lines(const char *input)
{
	return sorted("bench", input, "s/ (total|outlier)=[^ ]*//g");
}

/* Gives the lines. Those with no benchdnn command are comments that list the call's values. */
static char *assert_same_as_log(const char *const *argv, const char *setting)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = argv, .env = LIST(WITH_LOG, setting), .traced = true));
	assert_lacks(outcome.err, "diagtrace");
	write_text("run.log", outcome.out);
	char *lines = bench_lines("trace.bin");
	cr_assert_str_eq(lines, bench_lines("run.log"));
	return lines;
}

static void trace_primitives(const char *prefix)
{
	build_program(prefix);
	run_both(COMMAND(.argv = LIST("./primitives"), .env = LIST("OMP_NUM_THREADS=1")));
	const char *lines = assert_same_as_log(LIST("./primitives"), "DIAGTRACE_PATCH=0");

	assert_contains(lines, " mb2_ic3oc20_ih13oh7kh3sh2dh0ph1_iw11ow9kw2sw1dw1pw0  # calls=3\n");
	assert_contains(lines, " --bia_mask=4 3x4x5:1x5x6  # calls=5\n");
	assert_contains(lines, " --attr-post-ops=sum:0.5+eltwise_linear:2:-1.5 7x8:8x9 ");
	cr_assert_eq(calls_named(json_at(analyze_json("profile", "trace.bin"), "profile"),
				 "dnnl_reorder"),
		     4);
	/* The program destroys each primitive before it makes the next, often at the same address.
	 */
	cr_assert_eq(
		count_occurrences(analyze("profile", "--by", "handle", "trace.bin").out, "  dnnl_"),
		9);
	assert_lacks(analyze("trace.bin").out, "not traced: oneDNN");
	assert_contains(analyze("trace.bin").out, "  oneDNN, 19 calls");

	analyze("reduce", "-o", "reduced.bin", "trace.bin");
	cr_assert_str_eq(bench_lines("reduced.bin"), lines);
}

Test(onednn, gives_the_rows_of_the_log_of_release_2)
{
	trace_primitives(system_prefix());
}

Test(onednn, gives_the_rows_of_the_log_of_release_3)
{
	trace_primitives(conda_prefix());
}

Test(onednn, reports_a_failed_execution)
{
	build_program(system_prefix());
	run_both(COMMAND(.argv = LIST("./primitives", "fail"), .env = LIST("OMP_NUM_THREADS=1")));
	const char *findings = analyze("check", "trace.bin").out;

	assert_contains(findings, "dnnl_matmul");
	assert_contains(findings, "dnnl_invalid_arguments");

	analyze("reduce", "-o", "reduced.bin", "trace.bin");
	assert_contains(analyze("check", "reduced.bin").out, "dnnl_matmul@1");
}

static void check_signatures(const char *prefix)
{
	run_ok(COMMAND(.argv = LIST("python3", "-B", script_path("onednn", "check_signatures.py"),
				    source_path("."), formatted("%s/include", prefix))));
}

Test(onednn, has_the_signatures_of_release_2)
{
	check_signatures(system_prefix());
}

Test(onednn, has_the_signatures_of_release_3)
{
	check_signatures(conda_prefix());
}

Test(onednn, is_seen_inside_pytorch_by_patching)
{
#ifndef __x86_64__
	skip_as_expected(OTHER_PROCESSOR, "only x86-64 code is patched");
#endif
	const char *const *argv =
		LIST(require_cached("mkl/bin/python", "extra"), script_path("onednn", "layers.py"));
	const char *sums = run_ok(COMMAND(.argv = argv, .traced = true)).out;

	assert_contains(analyze("trace.bin").out, "set DIAGTRACE_PATCH=1");
	assert_contains(analyze("check", "trace.bin").out, "DIAGTRACE_PATCH=1");
	assert_contains(assert_same_as_log(argv, "DIAGTRACE_PATCH=1"),
			" g2mb4_ic8oc16_ih32oh32kh3sh1dh0ph1_iw32ow32kw3sw1dw0pw1  # calls=3\n");
	assert_contains(read_file("run.log", NULL), sums);

	/* PyTorch makes a primitive for each call, which oneDNN takes from its cache. */
	const char *report = analyze("trace.bin").out;

	assert_lacks(report, "handle-churn");
	assert_lacks(report, "set DIAGTRACE_PATCH=1");
}
