/* The ways in which a linker and the loader bind a call to its function. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/subjects.h"

#ifndef PR_SET_MDWE
#define PR_SET_MDWE 65
#define PR_GET_MDWE 66
#define PR_MDWE_REFUSE_EXEC_GAIN 1
#endif

/* The second call finds a lazy slot bound. The pages must keep the protection that they had. */
static void check_linked(const char *program, const char *const *env)
{
	const char *words = "dot=2 dot=3 protections=/dot- protections=/libblas protections=/libc";
	struct outcome outcome = run_both(COMMAND(.argv = steps(program, words), .env = env));
	/* With pages larger than the host's, QEMU leaves a small program out of its list. */
	size_t unlisted = platform_page_size() > (size_t)getpagesize();

	assert_contains(outcome.out, "2\n3\npages ");
	cr_assert_leq(count_occurrences(outcome.out, "pages \n"), unlisted, "%s", outcome.out);
	assert_calls(read_calls("trace.bin"), "ddot n=2 .result=2" BLAS, "ddot n=3 .result=3" BLAS);
}

Test(binding, lazy)
{
	check_linked("dot-lazy", NULL);
}

Test(binding, lazy_with_partial_relro)
{
	check_linked("dot-partial-relro", NULL);
}

Test(binding, now)
{
	check_linked("dot-now", NULL);
}

Test(binding, now_by_environment)
{
	check_linked("dot-partial-relro", LIST("LD_BIND_NOW=1"));
}

Test(binding, full_relro)
{
	check_linked("dot-full-relro", NULL);
}

Test(binding, no_plt)
{
	check_linked("dot-no-plt", NULL);
}

Test(binding, no_pie)
{
	check_linked("dot-no-pie", NULL);
}

/* Such a program exports a __gmon_start__ of its own, which comes before the tracer's. */
Test(binding, gprof_program_is_traced_and_still_profiled)
{
	expect_output(COMMAND(.argv = steps("dot-gprof", "dot=2")), "2\n");
	make_folder("traced");
	run_ok(COMMAND(.argv = steps("dot-gprof", "dot=2"), .folder = "traced", .traced = true));
	cr_assert_str_eq(list_folder("traced"), "gmon.out trace.bin");
	assert_calls(read_calls("traced/trace.bin"), "ddot n=2" BLAS);
}

Test(binding, gprof_program_loading_a_library)
{
	assert_calls(trace_steps("loader-gprof", "open=" BLAS_FILE " dot=ddot_", "14\n"),
		     "ddot n=3" BLAS);
}

Test(binding, ifunc_bound_at_load)
{
	assert_calls(trace_steps("dot-ifunc", "dot=1", "7\n"), "ddot @libblas-ifunc .result=7");
}

Test(binding, ifunc_bound_lazily)
{
	assert_calls(trace_steps("dot-ifunc-lazy", "dot=1", "7\n"),
		     "ddot @libblas-ifunc .result=7");
}

Test(binding, ifunc_by_handle)
{
	assert_calls(trace_steps("loader", "open=" BESIDE "libblas-ifunc.so dot=ddot_", "7\n"),
		     "ddot @libblas-ifunc .result=7");
}

Test(binding, default_symbol_version)
{
	assert_calls(trace_steps("dot-versioned", "dot=1", "2\n"),
		     "ddot @libblas-versioned .result=2");
}

Test(binding, each_symbol_version_by_dlvsym)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libblas-versioned.so dot=ddot_@BLAS_1 "
				 "dot=ddot_@BLAS_2 dot=ddot_",
				 "1\n2\n2\n"),
		     "ddot @libblas-versioned .result=1", "ddot @libblas-versioned .result=2 x2");
}

Test(binding, library_with_only_a_sysv_hash_table)
{
	assert_calls(trace_steps("loader", "open=" BESIDE "libblas-sysv-hash.so dot=ddot_", "5\n"),
		     "ddot @libblas-sysv-hash");
}

static void check_symbols_among_code(void (*prepare)(void))
{
	const char *words = "open=" BESIDE "libblas-text-symbols.so dot=ddot_ protections=/libblas";
	struct outcome outcome =
		run_both(COMMAND(.argv = steps("loader", words), .prepare = prepare));

	assert_contains(outcome.out, "4\npages 5");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-text-symbols .result=4");
}

Test(binding, symbol_table_in_an_executable_segment)
{
	check_symbols_among_code(NULL);
}

/* The library has no _init, so it is hooked when the next one is loaded. */
Test(binding, guarded_code_stays_guarded)
{
	if (!platform_is_aarch64())
		skip_as_expected(OTHER_PROCESSOR, "only aarch64 has pages that need landing pads");

	struct outcome outcome = run_both(
		COMMAND(.argv = steps("loader",
				      "open=" BESIDE "libblas-guarded.so open=" BESIDE
				      "libblas-one.so use=0 dot=ddot_ run=without_landing_pad")));

	cr_assert_str_eq(outcome.out, "8\n");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-guarded .result=8");
	if (outcome.status == 0 && !platform_emulator())
		skip_as_expected(OTHER_PROCESSOR, "this system does not enforce landing pads");
	cr_assert_eq(outcome.status, -SIGILL);
}

static void deny_write_execute(void)
{
	if (prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN, 0L, 0L, 0L) != 0)
		abort();
}

Test(binding, symbol_table_in_an_executable_segment_that_may_not_be_written)
{
	if (prctl(PR_GET_MDWE, 0L, 0L, 0L, 0L) < 0)
		skip_as_expected(KERNEL_LIMIT, "PR_SET_MDWE needs Linux 6.3");
	check_symbols_among_code(deny_write_execute);
}
