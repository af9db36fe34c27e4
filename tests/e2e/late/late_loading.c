/* The tracer loaded by dlopen, into a C program that is already running. */
#include "support/subjects.h"

#define ONE BESIDE "libblas-one.so"
#define TWO BESIDE "libblas-two.so"

static const char *const ways_to_open[] = {"open", "lazy", "global", "deepbind"};

/* The steps hold one %s, for the step that opens the tracer. */
static cJSON *load_late(const char *program, const char *way, const char *words, const char *output)
{
	const char *tracer = formatted("%s=%s", way, platform_tracer());
	struct outcome outcome = run_ok(COMMAND(.argv = steps(program, formatted(words, tracer))));

	cr_assert_str_eq(outcome.out, output);
	cr_assert_str_eq(outcome.err, "");
	return read_calls("trace.bin");
}

Test(late_loading, earlier_and_later_libraries_with_any_flags)
{
	for (size_t i = 0; i < COUNT(ways_to_open); i++)
		assert_calls(load_late("loader", ways_to_open[i],
				       "open=" ONE " dot=ddot_ %s dlerror use=0 dot=ddot_ "
				       "deepbind=" TWO " dot=ddot_",
				       "1\nno error\n1\n2\n"),
			     "ddot @libblas-one", "ddot @libblas-two");
}

Test(late_loading, an_earlier_library_is_closed)
{
	assert_calls(load_late("loader", "global",
			       "open=" BESIDE "plugin-one.so %s use=0 close open=" TWO
			       " dot=ddot_ open=" ONE " dot=ddot_",
			       "2\n1\n"),
		     "ddot @libblas-two", "ddot @libblas-one");
}

Test(late_loading, an_earlier_plugin_without_a_blas_is_closed)
{
	assert_calls(load_late("loader", "open",
			       "lazy=" BESIDE "plugin-underlinked.so %s use=0 close open=" TWO
			       " dot=ddot_",
			       "2\n"),
		     "ddot @libblas-two");
}

Test(late_loading, the_tracer_itself_is_closed)
{
	assert_calls(load_late("loader", "open",
			       "open=" ONE " %s close use=0 dot=ddot_ open=" TWO " dot=ddot_",
			       "1\n2\n"),
		     "ddot @libblas-one", "ddot @libblas-two");
}

Test(late_loading, lazy_slots_bound_before_and_after)
{
	assert_calls(load_late("loader", "open",
			       "lazy=" BESIDE "plugin-one.so dot=plugin_dot lazy=" BESIDE
			       "plugin-two.so %s use=0 dot=plugin_dot use=1 dot=plugin_dot",
			       "1\n1\n2\n"),
		     "ddot @libblas-one", "ddot @libblas-two");
}

#define OPEN_BLAS "open=" BLAS_FILE

Test(late_loading, an_address_saved_in_a_variable)
{
	assert_calls(load_late("running", "load", OPEN_BLAS " dot=1 protect %s dot=2", ""),
		     "ddot n=2" BLAS);
}

Test(late_loading, threads_that_are_inside_calls)
{
	cJSON *calls = load_late("running", "load", OPEN_BLAS " busy busy busy %s finish", "");

	assert_count(calls, "ddot n=7 .depth=0 .result=7", 300);
	assert_undamaged("trace.bin");
}

Test(late_loading, a_forked_child)
{
	assert_calls(load_late("running", "load", OPEN_BLAS " %s dot=2 fork=3", ""), "ddot n=2");
	assert_calls(read_calls(only_file("trace.*.bin")), "ddot n=3");
}

Test(late_loading, earlier_workers_calls_lie_under_their_caller)
{
	cJSON *calls = load_late("running", "load",
				 "open=" BESIDE "liblapack-threaded.so solve %s solve", "");

	assert_count(calls, "* .depth=0", 1);
	assert_count(calls, "dscal .depth=1", 6);
}

static struct outcome run_late(const char *words, const char *const *env)
{
	return run_ok(
		COMMAND(.argv = steps("running", formatted(words, platform_tracer())), .env = env));
}

Test(late_loading, truncation_under_an_earlier_mask_and_handler)
{
	struct outcome outcome =
		run_late(OPEN_BLAS " handle truncating load=%s finish dot=1 raise handle", NULL);

	cr_assert_str_eq(outcome.out, "was not ours\nstill blocked\nhandled\nwas ours\n");
	cr_assert_eq(file_size("trace.bin"), 0);
}

Test(late_loading, patches_only_what_no_other_thread_can_be_running)
{
	if (platform_is_aarch64())
		skip_as_expected(OTHER_PROCESSOR, "only x86-64 code is patched");

	const char *const *env = LIST("DIAGTRACE_PATCH=1", "DIAGTRACE_LOG_LEVEL=info");
	const char *err = run_late(OPEN_BLAS " load=%s dot=2", env).err;

	assert_contains(err, "diagtrace: patched " BLAS_FILE);
	cr_assert_null(strstr(err, ": 0 functions"), "%s", err);
	err = run_late(OPEN_BLAS " busy load=%s finish", env).err;
	assert_contains(err, "cannot patch " BLAS_FILE ", which other threads may be running");
	assert_contains(err, "patched " BLAS_FILE ": 0 functions");
	assert_count(read_calls("trace.bin"), "ddot n=7", 100);
}

Test(late_loading, a_library_without_init_may_be_running_when_it_is_found)
{
	if (platform_is_aarch64())
		skip_as_expected(OTHER_PROCESSOR, "only x86-64 code is patched");

	const char *words =
		"load=%s " OPEN_BLAS " busy load=" BESIDE "libblas-no-init.so load=" TWO " finish";
	const char *err = run_late(words, LIST("DIAGTRACE_PATCH=1")).err;

	assert_contains(err, "libblas-no-init.so, which other threads may be running");
	assert_lacks(err, "libblas-two.so, which");
}

Test(late_loading, run_leaves_out_another_copy)
{
	run_ok(COMMAND(.argv = LIST("cp", build_path("libdiagtrace.so"), "libdiagtrace.so")));
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "run", "--", "printenv",
					    "LD_PRELOAD"),
			       .env = LIST("LD_PRELOAD=./libdiagtrace.so libm.so.6")));

	assert_contains(outcome.out, formatted("libm.so.6:%s\n", build_path("libdiagtrace.so")));
	assert_lacks(outcome.out, "./libdiagtrace.so");
}

Test(late_loading, a_second_copy_defers_to_the_first)
{
	run_ok(COMMAND(.argv = LIST("cp", platform_tracer(), "copy.so")));
	assert_calls(load_late("loader", "open",
			       "open=" ONE " %s open=./copy.so use=0 dot=ddot_ use=2 "
			       "run=diagtrace_pause use=0 dot=ddot_ use=1 run=diagtrace_resume "
			       "open=" TWO " dot=ddot_",
			       "1\n1\n2\n"),
		     "ddot @libblas-one", "ddot @libblas-two");
	cr_assert_str_eq(list_folder("."), "copy.so trace.bin");
}
