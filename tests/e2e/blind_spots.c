/* A BLAS that cannot be traced still works, and the tracer says that it saw nothing of it. */
#include "support/subjects.h"

static void expect_blind_spot(const char *program, const char *words, const char *output,
			      const char *subject, const char *cause)
{
	struct outcome outcome = run_both_with_messages(COMMAND(.argv = steps(program, words)));

	cr_assert_eq(outcome.status, 0);
	cr_assert_str_eq(outcome.out, output);
	assert_one_warning(outcome, subject);
	assert_contains(outcome.err, cause);
}

Test(blind_spots, static_blas)
{
	expect_blind_spot("dot-static-blas", "dot=3", "3\n", "dot-static-blas", "statically");
	cr_assert_str_eq(list_folder("."), "");
}

Test(blind_spots, dlmopen_namespace)
{
	expect_blind_spot("loader",
			  "open=" BESIDE "libblas-one.so dot=ddot_ dlmopen=" BLAS_FILE " dot=ddot_",
			  "1\n14\n", "libblas.so.3", "dlmopen");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-one");
}

Test(blind_spots, library_without_start_files)
{
	expect_blind_spot("loader",
			  "open=" BLAS_FILE " dot=ddot_ open=" BESIDE
			  "libblas-no-init.so dot=ddot_",
			  "14\n6\n", "libblas-no-init.so", "-nostartfiles");
	assert_calls(read_calls("trace.bin"), "ddot" BLAS);
}

Test(blind_spots, library_without_start_files_is_found_at_the_next_load)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libblas-no-init.so open=" BESIDE
				 "libblas-one.so use=0 dot=ddot_",
				 "6\n"),
		     "ddot @libblas-no-init");
}

Test(blind_spots, namespace_without_a_blas_is_no_concern)
{
	assert_calls(
		trace_steps("loader", "dlmopen=libm.so.6 open=" BLAS_FILE " dot=ddot_", "14\n"),
		"ddot" BLAS);
}
