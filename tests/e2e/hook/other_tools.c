/* Sanitizers, valgrind and other people's preloads. */
#include <stdio.h>

#include "support/stress.h"

/* Calls at start-up, through pointers, into a library loaded later, and at exit. */
static void check_exercise(const char *const *argv, const char *setting)
{
	expect_output(COMMAND(.argv = argv, .env = LIST(setting), .prepare = fix_addresses),
		      "1\n2 equal\n3 equal\n4 equal\n5 equal\n2\n9\n");
	assert_calls(read_calls("trace.bin"), "ddot n=1" BLAS, "ddot n=2" BLAS, "ddot n=3" BLAS,
		     "ddot n=4" BLAS, "ddot n=5" BLAS, "ddot @libblas-two", "ddot n=9" BLAS);
}

/* A sanitizer calls dlopen on the program's behalf, which changes the meaning of $ORIGIN. */
static void check_sanitizer(const char *program, const char *setting)
{
	check_exercise(steps(program, formatted("run=call_through_pointers open=%s dot=ddot_",
						program_path("libblas-two.so"))),
		       setting);
}

Test(other_tools, address_sanitizer)
{
	check_sanitizer("loader-asan", "ASAN_OPTIONS");
}

Test(other_tools, address_sanitizer_with_the_users_options)
{
	check_sanitizer("loader-asan", "ASAN_OPTIONS=detect_stack_use_after_return=1");
}

Test(other_tools, static_address_sanitizer)
{
	check_sanitizer("loader-static-asan", "ASAN_OPTIONS");
}

Test(other_tools, thread_sanitizer)
{
	check_sanitizer("loader-tsan", "TSAN_OPTIONS");
}

Test(other_tools, valgrind)
{
	check_exercise(LIST(require_valgrind(), "--quiet", "--error-exitcode=9",
			    program_path("loader-pointers"), "run=call_through_pointers",
			    formatted("open=%s", program_path("libblas-two.so")), "dot=ddot_"),
		       "VALGRIND_OPTS");
}

static void check_both_orders(const char *preload, const char *const *argv, const char *output)
{
	for (int tracer_last = 0; tracer_last <= 1; tracer_last++) {
		expect_output(COMMAND(.argv = argv, .tracer_last = tracer_last,
				      .env = LIST(preloading(preload))),
			      output);
		assert_calls(read_calls("trace.bin"), "ddot n=3" BLAS);
		cr_assert_eq(remove(scratch_path("trace.bin")), 0);
	}
}

Test(other_tools, blas_wrapper)
{
	check_both_orders("libddot-wrapper.so", steps("dot-now", "dot=3"), "103\n");
}

/* This wrapper is named like a BLAS and so is hooked too; its call and the real one are merged. */
Test(other_tools, forwarding_blas)
{
	check_both_orders("libblas-forwarder.so", steps("dot-now", "dot=3"), "103\n");
}

Test(other_tools, dlsym_wrapper)
{
	check_both_orders("libdlsym-wrapper.so", steps("loader", "open=" BLAS_FILE " dot=ddot_"),
			  "looked up ddot_\n14\n");
}
