/* Calls that bypass the loader, and libraries that take the addresses of their own functions. */
#include "support/analyzer.h"
#include "support/installed.h"
#include "support/subjects.h"

#include <stdlib.h>
#include <sys/prctl.h>

#ifndef PR_SET_MDWE
#define PR_SET_MDWE 65
#define PR_GET_MDWE 66
#define PR_MDWE_REFUSE_EXEC_GAIN 1
#endif

#define PATCH "DIAGTRACE_PATCH=1"

static void require_x86_64(void)
{
	if (platform_is_aarch64())
		skip_as_expected(OTHER_PROCESSOR, "only x86-64 is patched");
}

static struct command patched(const char *program, const char *words)
{
	static const char *const env[] = {PATCH, NULL};

	require_x86_64();
	return COMMAND(.argv = steps(program, words), .env = env);
}

Test(patching, other_processors_say_that_it_is_unsupported)
{
	struct outcome outcome = run_both_with_messages(
		COMMAND(.argv = steps("dot-lazy", "dot=3"), .env = LIST(PATCH)));

	if (platform_is_aarch64())
		assert_one_warning(outcome, "supported only on x86-64");
	else
		cr_assert_str_eq(outcome.err, "");
	assert_calls(read_calls("trace.bin"), "ddot n=3 .result=3" BLAS);
}

Test(patching, static_blas_in_a_program)
{
	run_both(patched("dot-static-blas", "dot=2 dot=3 protections=/dot-"));
	assert_calls(read_calls("trace.bin"), "ddot n=2 .result=2 @dot-static-blas",
		     "ddot n=3 .result=3 @dot-static-blas");
}

Test(patching, stripped_program_is_still_a_blind_spot)
{
	assert_one_warning(run_both_with_messages(patched("dot-static-stripped", "dot=3")),
			   "statically");
}

Test(patching, blas_hidden_in_a_shared_object)
{
	require_x86_64();
	const char *script = formatted("import ctypes; f = ctypes.CDLL('%s').square; "
				       "f.restype = ctypes.c_double; print(f(ctypes.c_double(7)))",
				       program_path("plugin-static.so"));

	expect_output(COMMAND(.argv = LIST(debian_python(), "-c", script), .env = LIST(PATCH)),
		      "49.0\n");
	assert_calls(read_calls("trace.bin"), "dgemm m=1 n=1 k=1 ldc=1 @plugin-static.so");
}

Test(patching, blind_spot_finding_advises_it)
{
	run_ok(COMMAND(.argv = steps("loader", "open=" BLAS_FILE " dot=ddot_ open=" BESIDE
					       "plugin-static.so"),
		       .traced = true));
	assert_contains(analyze("check", "trace.bin").out, "DIAGTRACE_PATCH=1");
}

static char *call_counts(const char *trace)
{
	char *counts = "";
	for (const char *const *name = LIST("dgesv", "dgetrf", "dgemm", "dtrsm", "idamax", "dgeqrf",
					    "dlarf", "dgemv", "ddot");
	     *name; name++) {
		long calls = profiled_calls(trace, *name);
		cr_assert_gt(calls, 0, "%s", *name);
		counts = formatted("%s %s=%ld", counts, *name, calls);
	}
	return counts;
}

/* The same LAPACK is seen in three ways: through the loader, through patches, and through both. */
Test(patching, static_and_shared_lapack_make_the_same_calls)
{
	const char *words = "solve=150 qr=60 thread-dot=3";

	run_both(patched("workload-static", words));
	const char *linked = call_counts("trace.bin");
	run_both(COMMAND(.argv = steps("workload", words), .env = LIST("DIAGTRACE_OUTPUT=a.bin")));
	cr_assert_str_eq(linked, call_counts("a.bin"));
	run_both(COMMAND(.argv = steps("workload", words),
			 .env = LIST(PATCH, "DIAGTRACE_OUTPUT=b.bin")));
	cr_assert_str_eq(linked, call_counts("b.bin"));
	/* dgetrf2 calls itself directly, 2n - 1 times for each of three panels of n columns. */
	cr_assert_eq(profiled_calls("trace.bin", "dgetrf2"), 2 * 150 - 3);
	cr_assert_eq(profiled_calls("b.bin", "dgetrf2"), 2 * 150 - 3);
}

Test(patching, run_has_an_option_and_advises_it)
{
	require_x86_64();
	const char *program = program_path("workload-static");

	assert_contains(analyze("run", "--", program, "solve=8").err, "--patch");
	struct outcome outcome = analyze("run", "--patch", "--", program, "solve=8");
	assert_contains(formatted("%s%s", outcome.out, outcome.err), "dgesv");
	const char *line = rest_of_line(analyze("bench", "trace.bin").out, "diag-bench dgesv");
	assert_contains(line, "--n 8");
	assert_lacks(line, "--lib");
}

Test(patching, every_register_is_preserved)
{
	struct command command = patched("kept-registers", "");

	run_both(command);
	assert_calls(read_calls("trace.bin"), "ddot n=1 .result=15 x3");
	for (const char *const *setting = LIST("DIAGTRACE_START=paused", "DIAGTRACE_CHECK=nan",
					       "DIAGTRACE_MODE=summary");
	     *setting; setting++) {
		command.env = LIST(PATCH, *setting, "DIAGTRACE_OUTPUT=%p.bin");
		run_both(command);
	}
}

static void check_awkward_prologues(const char *program)
{
	struct outcome outcome = run_both_with_messages(patched(program, ""));

	cr_assert_str_eq(outcome.out, "42\n1\n0\n4\ncleaned up 7\n");
	assert_one_warning(outcome, "cannot patch izamax_");
	assert_contains(unwrapped(analyze("check", "trace.bin").out), "could not be patched");
	assert_calls(read_calls("trace.bin"), "isamax n=2 .result=42", "idamax n=3 .result=1",
		     "idamax n=0 .result=0", "icamax n=6 .result=7", "icamax n=0 .ended=unwound");
}

Test(patching, awkward_prologues_and_unwinding)
{
	check_awkward_prologues("awkward");
}

Test(patching, awkward_prologues_at_a_low_address)
{
	check_awkward_prologues("awkward-no-pie");
}

static void deny_write_execute(void)
{
	if (prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN, 0L, 0L, 0L) != 0)
		abort();
}

static struct outcome run_without_new_code(struct command command)
{
	if (prctl(PR_GET_MDWE, 0L, 0L, 0L, 0L) < 0)
		skip_as_expected(KERNEL_LIMIT, "PR_SET_MDWE needs Linux 6.3");
	command.prepare = deny_write_execute;
	struct outcome outcome = run_both_with_messages(command);
	cr_assert_eq(outcome.status, 0);
	assert_contains(outcome.err, "cannot patch");
	return outcome;
}

Test(patching, refusal_only_warns)
{
	run_without_new_code(patched("dot-lazy", "dot=3"));
	assert_calls(read_calls("trace.bin"), "ddot n=3" BLAS);
	cr_assert_str_eq(run_without_new_code(patched("dot-static-blas", "dot=3")).out, "3\n");
}

Test(patching, static_tester_of_lapack_passes)
{
	require_x86_64();
	require_cached("lapack/.complete", "test");
	struct command command = patched("static/xlintstrfd", "");

	command.input =
		read_file(require_system_file("lapack/dtest_rfp.in", "liblapack-test"), NULL);
	command.traced = true;
	struct outcome outcome = run_ok(command);
	cr_assert_str_eq(outcome.err, "");
	cr_assert_eq(count_occurrences(outcome.out, " passed "), 6, "%s", outcome.out);
	assert_lacks(outcome.out, "fail");
	/* The tester calls dtfsm once in each test that it counts, and in eight error exits. */
	long tests =
		strtol(rest_of_line(outcome.out, "DTFSM auxiliary routine passed the threshold ("),
		       NULL, 10);
	cr_assert_eq(own_calls("trace.bin", "dtfsm"), tests + 8);
}

Test(patching, decoder_agrees_with_zydis_on_every_opcode)
{
	require_x86_64();
	cr_assert_gt(strtol(run_ok(COMMAND(.argv = steps("opcodes", ""))).out, NULL, 10), 300000);
}

/* Netlib's dgeqrf applies each block of 32 columns with dlarfb, which makes two products, until 128
 * columns are left. So 200 columns take three blocks. */
Test(patching, inner_products_of_numpys_openblas)
{
	require_x86_64();
	const char *script = "import numpy; a = numpy.random.default_rng(1).random((200, 200)); "
			     "print(numpy.linalg.qr(a, 'r').sum().hex())";

	run_both(COMMAND(.argv = LIST(require_cached("venv/bin/python", "test"), "-c", script),
			 .env = LIST(PATCH, "OPENBLAS_NUM_THREADS=1")));
	cJSON *calls = read_calls("trace.bin");
	assert_count(calls, "dlarfb", 3);
	assert_count(calls, "dgemm k=32", 3);
	assert_count(calls, "dgemm n=32", 3);
}

static struct command asking(const char *libraries)
{
	require_x86_64();
	return COMMAND(.argv = steps("own-address", libraries));
}

Test(own_addresses, taken_in_code_across_reloads)
{
	expect_output(asking(BESIDE "libblas-own-code.so " BESIDE "libblas-own-code.so " BESIDE
				    "libblas-own-protected.so"),
		      "1 0 14 ddot_\n1 0 14 ddot_\n1 0 14 ddot_\n");
	assert_calls(read_calls("trace.bin"), "dscal", "ddot .result=14 @libblas-own-code", "dscal",
		     "ddot .result=14 @libblas-own-code", "dscal",
		     "ddot .result=14 @libblas-own-protected");
}

Test(own_addresses, function_that_cannot_be_patched_is_left_alone)
{
	struct outcome outcome = run_both_with_messages(asking(BESIDE "libblas-own-table.so"));

	cr_assert_str_eq(outcome.out, "1 1 14 ddot_\n");
	assert_one_warning(outcome, "cannot patch dscal_");
	assert_calls(read_calls("trace.bin"), "ddot .result=14");
}

Test(own_addresses, stay_equal_where_patching_is_refused)
{
	cr_assert_str_eq(run_without_new_code(asking(BESIDE "libblas-own-code.so")).out,
			 "1 0 14 ddot_\n");
}

Test(own_addresses, other_libraries_are_not_patched)
{
	struct command command =
		asking(BESIDE "libblas-own-none.so " BESIDE "libblas-own-known.so");

	command.env = LIST("DIAGTRACE_LOG_LEVEL=info");
	command.traced = true;
	const char *messages = run_ok(command).err;
	cr_assert_eq(count_occurrences(messages, "hooked"), 2, "%s", messages);
	assert_lacks(messages, ": patched ");
}

/* A call through a patch saves every register, and takes the slow path. A row is named if the
 * overhead is a fifth of it, as it is here unless the program lost its core in a call. */
Test(patching, overhead_is_that_of_calls_through_a_patch)
{
	const int calls = 48;
	const char *words = "dot=1";

	for (int i = 1; i < calls; i++)
		words = formatted("%s dot=1", words);
	run_both(patched("dot-static-blas", words));
	const cJSON *report = analyze_json("report", "trace.bin");
	const cJSON *tracer = json_at(report, "sysinfo.run");
	double inside_ns = json_number(tracer, "call_cost_patched_inside_ns");

	cr_assert_gt(json_number(tracer, "call_cost_patched_ns"),
		     json_number(tracer, "call_cost_ns"));
	if (calls * inside_ns >= 0.21 * json_number(report, "time.traced_ns"))
		assert_contains(
			analyze("profile", "trace.bin").out,
			formatted("Through a patch, as here, it reads as %.0fns", inside_ns));
}

/* A 3x3 SVD makes over 20 direct calls, which are soon only counted. */
Test(patching, overhead_includes_calls_that_were_only_counted)
{
	require_x86_64();
	run_ok(COMMAND(.argv = LIST(require_cached("venv/bin/python", "extra"), "-c",
				    "import numpy as np\n"
				    "a = np.array([[1.0, 2, 3], [4, 5, 7], [2, 9, 1]])\n"
				    "for _ in range(5000): np.linalg.svd(a)"),
		       .env = LIST(PATCH, "OPENBLAS_NUM_THREADS=1"), .traced = true));
	const cJSON *report = analyze_json("report", "trace.bin");
	double patch_ns = json_number(report, "sysinfo.run.call_cost_patched_ns") -
			  json_number(report, "sysinfo.run.call_cost_ns");

	if (5000 * 20 * patch_ns >= 0.2 * json_number(report, "time.traced_ns"))
		assert_contains(analyze("profile", "trace.bin").out, "Through a patch");
}
