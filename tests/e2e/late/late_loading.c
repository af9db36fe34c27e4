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
