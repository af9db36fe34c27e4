/* Libraries that come and go. */
#include "support/subjects.h"

#include <unistd.h>

#define ONE BESIDE "libblas-one.so"
#define TWO BESIDE "libblas-two.so"

/* LAPACKE has over 2,000 functions, so this many copies need more than the 65,536 thunks. */
#define LAPACKE_COPIES 33
#define REFERENCE_LIBRARIES "LD_LIBRARY_PATH=" SYSTEM_LIBDIR "/blas:" SYSTEM_LIBDIR "/lapack"

Test(reloading, another_library_at_the_same_address)
{
	assert_calls(trace_steps("loader",
				 "open=" ONE " address=landmark dot=ddot_ close "
				 "open=" TWO " address=landmark dot=ddot_ close "
				 "open=" ONE " address=landmark dot=ddot_",
				 "1\nsame address\n2\nsame address\n1\n"),
		     "ddot @libblas-one", "ddot @libblas-two", "ddot @libblas-one");
}

Test(reloading, the_same_library_at_another_address)
{
	assert_calls(trace_steps("loader",
				 "open=" ONE " address=landmark dot=ddot_ close open=" TWO
				 " open=" ONE " address=landmark dot=ddot_ use=1 dot=ddot_",
				 "1\nanother address\n1\n2\n"),
		     "ddot @libblas-one x2", "ddot @libblas-two");
}

Test(reloading, a_file_replaced_between_loads)
{
	const char *words =
		formatted("'shell=cp %s libblas.so' open=./libblas.so dot=ddot_ close "
			  "'shell=cp %s libblas.so' open=./libblas.so dot=ddot_ close",
			  program_path("libblas-spellings.so"), program_path("libblas-two.so"));

	assert_calls(trace_steps("loader", words, "1\n2\n"), "ddot @libblas.so .result=1",
		     "ddot @libblas.so .result=2");
}

Test(reloading, threads_that_load_call_and_unload)
{
	cJSON *calls =
		trace_steps("load-races", "start=" ONE " start=" TWO " start=" ONE " join", "");

	cr_assert_eq(cJSON_GetArraySize(calls), 1500);
	cr_assert_eq(count_calls(calls, "ddot @libblas-one .depth=0 .result=1"), 1000);
	cr_assert_eq(count_calls(calls, "ddot @libblas-two .depth=0 .result=2"), 500);
}

/* The child calls first, so it gets the plain name. */
static void check_fork(const char *words)
{
	assert_calls(trace_steps("load-races", words, ""), "ddot n=2" BLAS);
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=1" BLAS);
}

Test(reloading, fork_while_another_thread_runs_a_constructor)
{
	check_fork("fork-during-constructor=" BESIDE "libblas-pausing.so");
}

Test(reloading, fork_while_another_thread_holds_the_list_of_objects)
{
	check_fork("fork-during-walk");
}

Test(reloading, forks_racing_with_loads)
{
	expect_output(COMMAND(.argv = steps("load-races", "fork-during-reloads=" ONE)), "");
	assert_calls(read_calls("."), "ddot n=2 x40" BLAS);
}

static const char *lapacke_file(void)
{
	return require_system_file("liblapacke.so.3", "liblapacke");
}

Test(reloading, one_file_does_not_use_up_the_thunks)
{
	const char *words = "open=" SYSTEM_LIBDIR "/lapack/liblapack.so.3";

	for (int i = 0; i < LAPACKE_COPIES; i++) {
		const char *link = scratch_path(formatted("%d.so", i));

		cr_assert_eq(symlink(lapacke_file(), link), 0);
		words = formatted("%s open=%s close", words, link);
	}
	words = formatted("%s open=" ONE " dot=ddot_", words);
	expect_output(COMMAND(.argv = steps("loader", words), .env = LIST(REFERENCE_LIBRARIES)),
		      "1\n");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-one");
}

Test(reloading, an_object_whose_gnu_hash_table_has_none_of_its_symbols)
{
	expect_output(COMMAND(.argv = steps("loader", "open=" BESIDE "only-imports.so open=" ONE
						      " dot=ddot_")),
		      "1\n");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-one");
}

Test(reloading, running_out_of_thunks_warns_once)
{
	const char *words = "open=" ONE " dot=ddot_";
	size_t size;
	const char *lapacke = read_file(lapacke_file(), &size);

	for (int i = 0; i < LAPACKE_COPIES; i++) {
		write_file(formatted("copy%d.so", i), lapacke, size);
		words = formatted("%s open=./copy%d.so", words, i);
	}
	words = formatted("%s open=" TWO " dot=ddot_ use=0 dot=ddot_", words);

	struct outcome outcome = run_both_with_messages(
		COMMAND(.argv = steps("loader", words), .env = LIST(REFERENCE_LIBRARIES)));

	cr_assert_str_eq(outcome.out, "1\n2\n1\n");
	assert_one_warning(outcome, "copy");
	assert_calls(read_calls("trace.bin"), "ddot @libblas-one x2");
}
