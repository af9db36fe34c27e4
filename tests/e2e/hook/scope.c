/* The loader alone must decide which library serves a call, and what a lookup finds. */
#include <stdlib.h>

#include "support/subjects.h"

Test(scope, local_library)
{
	assert_calls(trace_steps("loader", "open=" BESIDE "plugin-lp64.so dot=plugin_dot dot=ddot_",
				 "14\n14\n"),
		     "ddot n=3 incx=1 incy=1 .result=14 x2" BLAS);
}

Test(scope, global_library_comes_before_a_plugins_own)
{
	assert_calls(trace_steps("loader",
				 "global=" BESIDE "libblas-one.so open=" BESIDE
				 "plugin-two.so dot=plugin_dot",
				 "1\n"),
		     "ddot @libblas-one");
}

Test(scope, deepbind_prefers_a_plugins_own_library)
{
	assert_calls(trace_steps("loader",
				 "global=" BESIDE "libblas-one.so deepbind=" BESIDE
				 "plugin-two.so dot=plugin_dot",
				 "2\n"),
		     "ddot @libblas-two");
}

Test(scope, lazy_slot_binds_to_a_later_global_library)
{
	assert_calls(trace_steps("loader",
				 "lazy=" BESIDE "plugin-one.so global=" BESIDE
				 "libblas-two.so use=0 dot=plugin_dot",
				 "2\n"),
		     "ddot @libblas-two");
}

Test(scope, two_libraries_with_one_name_behind_tail_calls)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "plugin-one.so dot=plugin_dot open=" BESIDE
				 "plugin-two.so dot=plugin_dot use=0 dot=plugin_dot",
				 "1\n2\n1\n"),
		     "ddot @libblas-one", "ddot @libblas-two", "ddot @libblas-one");
}

/* `dot` passes an n that is 3 in its low half and negative as a whole. */
Test(scope, both_integer_widths_in_one_process)
{
	require_system_file("blas64/libblas64.so.3", "libblas64-3");
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "plugin-ilp64.so wide-dot=plugin_dot open=" BESIDE
				 "plugin-lp64.so dot=plugin_dot use=0 dot=plugin_dot",
				 "14\n14\n0\n"),
		     "ddot n=3 .result=14" BLAS64, "ddot n=3 .result=14" BLAS,
		     "ddot n=-4294967293 .result=0" BLAS64);
}

Test(scope, three_real_libraries_in_one_process)
{
	const char *openblas = require_system_file("libopenblas.so.0", "libopenblas0-pthread");
	const char *blis = require_system_file("libblis.so.4", "libblis4-serial");
	cJSON *calls = trace_steps("loader",
				   formatted("open=%s dot=ddot_ open=%s dot=ddot_ open=" BLAS_FILE
					     " dot=ddot_",
					     openblas, blis),
				   "14\n14\n14\n");

	assert_calls(calls, "ddot n=3 @libopenblas", "ddot n=3 @libblis", "ddot n=3" BLAS);
	cr_assert_str_eq(json_string(calls, "0.library"), realpath(openblas, NULL));
}

Test(scope, probes_find_only_what_is_in_scope)
{
	assert_calls(trace_steps("loader",
				 "probe=ddot_ open=" BLAS_FILE " dot=ddot_ probe=ddot_ "
				 "global=" BLAS_FILE " probe=ddot_ probe=dgesv_",
				 "absent, weak reference null\n14\nabsent, weak reference null\n"
				 "found, weak reference null\nabsent, weak reference null\n"),
		     "ddot" BLAS);
}

Test(scope, underlinked_plugin_still_fails_to_load)
{
	const char *words = "open=" BLAS_FILE " try=" BESIDE "plugin-underlinked.so dot=ddot_";

	assert_contains(run_both(COMMAND(.argv = steps("loader", words))).out,
			"undefined symbol: ddot_\n14\n");
	assert_calls(read_calls("trace.bin"), "ddot" BLAS);
}

Test(scope, dlerror_is_neither_set_nor_cleared)
{
	const char *words =
		"dlerror open=" BLAS_FILE " dlerror dot-with-error=ddot_ dlerror dlerror";

	assert_calls(trace_steps("loader", words,
				 "no error\nno error\n14\n" BLAS_FILE
				 ": undefined symbol: no_such_symbol\nno error\n"),
		     "ddot" BLAS);
}

Test(scope, dlopen_searches_its_callers_runpath)
{
	assert_calls(trace_steps("loader", "lazy=" BESIDE "plugin-runpath.so run=open_private_blas",
				 "3\n"),
		     "ddot @private/libblas-private");
}

Test(scope, programs_own_function_is_left_alone_and_finds_the_next)
{
	assert_calls(trace_steps("loader-own-names", "run=call_own_and_next", "7\n9\n"),
		     "ddot n=1 .result=9" BLAS);
}

Test(scope, library_is_not_probed_before_the_program_configures_it)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libblas-latching.so run=choose_wide_integers "
				 "wide-dot=ddot_",
				 "64 bits\n64\n"),
		     "ddot @libblas-latching n=3");
}
