/* Which BLAS a library is, and how many threads it ran on. */
#include "support/installed.h"
#include "support/subjects.h"

#include <signal.h>

/* `work()` is billions of operations and `touch()` is one, so no load on the machine can swap their
 * order. They call the same function from the same place. */
static struct outcome trace_blas(const char *path, const char *body, const char *const *env)
{
	const char *script = formatted(
		"import os\n"
		"from ctypes import *\n"
		"blas = CDLL('%s')\n"
		"a, c, one = (c_double * 2**20)(), (c_double * 2**20)(), byref(c_double(1))\n"
		"def product(size):\n"
		"    n = byref(c_int(size))\n"
		"    blas.dgemm_(b'N', b'N', n, n, n, one, a, n, a, n, one, c, n)\n"
		"def touch(): product(1)\n"
		"def work(): [product(1024) for _ in range(8)]\n"
		"def threads(count): blas.openblas_set_num_threads(count); os.system('true')\n"
		"%s",
		path, body);

	return run(COMMAND(.argv = LIST(require_command("python3", "python3"), "-c", script),
			   .env = env, .traced = true));
}

static void assert_threads(const char *input, const char *expected)
{
	assert_json(json_at(analyze_json("sysinfo", input), "libraries.0"), expected);
}

static const char *findings_text(void)
{
	return analyze("check", "trace.bin").out;
}

#define ONE_THREAD "OPENBLAS_NUM_THREADS=1"
#define MOSTLY_TWO "touch(); threads(2); work(); threads(3); touch()\n"
#define TWO_OF_THREE "{'threads':2,'threads_seen':[1,2,3]}"

Test(library_identity, threads_are_those_of_most_of_the_time_in_every_form_of_a_trace)
{
	for (const char *const *mode = LIST("trace", "summary"); *mode; mode++) {
		trace_blas(OPENBLAS_FILE, MOSTLY_TWO,
			   LIST(ONE_THREAD, formatted("DIAGTRACE_MODE=%s", *mode)));
		assert_threads("trace.bin", TWO_OF_THREE);
		cr_assert_eq(analyze("reduce", "-o", "reduced", "trace.bin").status, 0);
		assert_threads("reduced", TWO_OF_THREE);
	}
}

Test(library_identity, the_threads_of_a_killed_process_are_known)
{
	struct outcome outcome =
		trace_blas(OPENBLAS_FILE, MOSTLY_TWO "os.kill(os.getpid(), 9)", LIST(ONE_THREAD));

	cr_assert_eq(outcome.status, -SIGKILL);
	assert_threads("trace.bin", TWO_OF_THREE);
}

Test(library_identity, a_child_has_threads_of_its_own_and_a_run_has_those_of_all)
{
	trace_blas(OPENBLAS_FILE,
		   "work()\n"
		   "if os.fork() == 0: threads(2); touch(); os._exit(0)\n"
		   "os.wait()",
		   LIST(ONE_THREAD));
	assert_threads(only_file("trace.*.bin"), "{'threads':2,'threads_seen':[2]}");
	assert_threads(".", "{'threads':1,'threads_seen':[1,2]}");
}

Test(library_identity, oversubscription_goes_by_the_count_that_did_the_work)
{
	const char *on_one_core = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n";

	trace_blas(OPENBLAS_FILE,
		   formatted("%sthreads(2); touch(); threads(1); work()", on_one_core),
		   LIST(ONE_THREAD));
	assert_lacks(findings_text(), "oversubscription");
	trace_blas(OPENBLAS_FILE,
		   formatted("%stouch(); threads(2); work(); threads(1); touch()", on_one_core),
		   LIST(ONE_THREAD));
	assert_contains(findings_text(), "is set to 2 threads, but the process may use 1 core ");
}

Test(library_identity, openblas_is_known_though_its_first_call_crashes)
{
	struct outcome outcome = trace_blas(OPENBLAS_FILE, "a = None; touch()", LIST(ONE_THREAD));

	cr_assert_eq(outcome.status, -SIGSEGV);
	assert_threads("trace.bin", "{'threads':1,'threads_seen':[1]}");
	assert_contains(json_string(analyze_json("sysinfo", "trace.bin"), "libraries.0.version"),
			"OpenBLAS 0.");
}

static const char *copied(const char *library, const char *name)
{
	run_ok(COMMAND(.argv = LIST("install", "-D", library, name)));
	return scratch_path(name);
}

static const char *findings_under_name(const char *library, const char *name)
{
	trace_blas(copied(library, name), "product(500)", LIST("OMP_NUM_THREADS=4096"));
	return findings_text();
}

Test(library_identity, a_misleading_path_does_not_change_what_a_library_is)
{
	assert_lacks(findings_under_name(OPENBLAS_FILE, "R/libRblas.so"), "reference-blas");

	const char *findings = findings_under_name(NETLIB_BLAS, "openblas-vs-ref/libblas.so.3");

	assert_contains(findings, "[reference-blas]");
	assert_lacks(findings, "oversubscription");
	findings = findings_under_name(BLIS_FILE, "blas/libblas.so.3");
	assert_lacks(findings, "reference-blas");
	assert_lacks(findings, "oversubscription");
	assert_threads("trace.bin", "{'threads':1}");
}

Test(library_identity, two_files_with_one_soname_do_not_get_each_others_version)
{
	const char *front =
		require_system_file("openblas-pthread/libblas.so.3", "libopenblas0-pthread");

	trace_blas(NETLIB_BLAS, formatted("product(500); blas = CDLL('%s'); touch()", front),
		   LIST(ONE_THREAD));
	assert_unknown(analyze_json("sysinfo", "trace.bin"), "libraries.0.version");
	assert_contains(findings_text(), "[reference-blas]");
}

/* One side calls only the front, and the other also the file behind it. */
Test(library_identity, files_that_agree_on_their_threads_are_no_change)
{
	const char *front =
		require_system_file("openblas-pthread/libblas.so.3", "libopenblas0-pthread");

	trace_blas(front, "touch()", LIST(ONE_THREAD, "DIAGTRACE_OUTPUT=one.bin"));
	trace_blas(front, formatted("touch(); blas = CDLL('%s'); touch()", OPENBLAS_FILE),
		   LIST(ONE_THREAD, "DIAGTRACE_OUTPUT=two.bin"));
	assert_json(analyze_json("sysinfo", "two.bin"),
		    "{'libraries':[{'threads':1},{'threads':1}]}");

	const char *text = analyze("diff", "one.bin", "two.bin").out;

	assert_contains(text, "blas.path");
	assert_lacks(text, "blas.threads");
	assert_lacks(text, "blas.version");
}
