/* DIAGTRACE_FUNCTIONS times exported functions that the catalog lacks. */
#include <string.h>

#include "support/installed.h"
#include "support/summaries.h"

#define NAMED "DIAGTRACE_FUNCTIONS="

static struct command anything(const char *words, const char *const *env)
{
	return COMMAND(.argv = steps("anything", words), .env = env);
}

static cJSON *calls_of(const char *words, const char *setting)
{
	cr_assert_str_eq(run_both(anything(words, LIST(setting))).out, "done\n");
	return read_calls("trace.bin");
}

Test(named, forwards_every_kind_of_value)
{
	cJSON *calls = calls_of("page_edges", NAMED "any_*");

	assert_count(calls, "any_words @libanything.so", 256);
	assert_count(calls, "any_variadic", 512);
	assert_count(calls, "any_long_complex", 256);
	assert_count(calls, "any_indirect", 256);
}

/* Live text does the most work between the trampoline's saving and restoring. */
Test(named, keeps_values_under_live_text)
{
	struct command command = anything("values", LIST(NAMED "any_*", "DIAGTRACE_LAYER=trace"));

	command.traced = true;
	assert_contains(run_ok(command).err, "any_long_complex");
}

Test(named, reads_nothing_past_the_end_of_a_stack)
{
	assert_calls(calls_of("stack_top", NAMED "any_leaf"), "any_leaf x80");
}

Test(named, recursion_nests)
{
	assert_calls(calls_of("recursion", NAMED "any_depth"), "any_depth", "  any_depth",
		     "    any_depth");
}

Test(named, recursion_past_the_limit_goes_on)
{
	assert_one_warning(run_both_with_messages(anything("deep", LIST(NAMED "any_depth"))),
			   "256 deep");
}

Test(named, threads)
{
	assert_calls(calls_of("threads", NAMED "any_leaf"), "any_leaf x2000");
}

Test(named, fork_inside_a_call)
{
	run_both(anything("forked", LIST(NAMED "any_leaf,any_callback")));
	assert_count(read_calls("."), "any_callback", 1);
	assert_count(read_calls("."), "any_leaf", 2);
}

Test(named, longjmp_out_of_a_call)
{
	assert_calls(calls_of("jump", NAMED "any_leaf any_callback"), "any_callback .ended=unwound",
		     "any_leaf");
}

Test(named, cxx_names_exceptions_and_reloading)
{
	cJSON *calls = calls_of("mesh", NAMED "mesh::Grid::refine,mesh_*");

	assert_calls(calls, "mesh_run", "  mesh::Grid::refine(int)?const .ended=unwound",
		     "  mesh::Grid::refine(int)?const", "mesh_run", "  mesh::* .ended=unwound",
		     "  mesh::*");
	assert_lacks(analyze("profile", "--redact", "trace.bin").out, "mesh");
}

Test(named, a_function_of_the_c_library)
{
	cJSON *calls = calls_of("nap", NAMED "usleep");

	assert_calls(calls, "usleep @libc.so.6");
	cr_assert_geq(json_number(analyze_json("profile", "trace.bin"), "profile.0.total_ns"),
		      19e6);
}

Test(named, addresses_compare_as_before)
{
	assert_calls(calls_of("addresses", NAMED "any_*"), "any_is_compared");

	struct outcome outcome =
		run_both_with_messages(COMMAND(.argv = steps("anything-symbolic", "addresses leaf"),
					       .env = LIST(NAMED "any_*compared,any_leaf")));

	assert_one_warning(outcome, "any_compared is not traced: its library takes its address");
	assert_calls(read_calls("trace.bin"), "any_is_compared", "any_leaf");
}

Test(named, nests_with_the_catalog)
{
	run_both(COMMAND(.argv = steps("anything-blas", "blas"), .env = LIST(NAMED "any_*,ddot_")));
	assert_calls(read_calls("trace.bin"), "any_callback", "  ddot n=1");

	const char *lines = analyze("bench", "trace.bin").out;

	assert_contains(lines, "ddot");
	assert_lacks(lines, "any_callback");
	assert_contains(analyze("trace.bin").out, "; libanything.so");
}

Test(named, a_clean_exit_inside_a_call_is_no_error)
{
	run_both(anything("leave", LIST(NAMED "any_callback")));
	assert_json(analyze_json("check", "trace.bin"),
		    "{'findings':[{'kind':'unfinished-call','severity':'note'}]}");
}

Test(named, refuses_by_name)
{
	static const char *const names[] = {"_setjmp", "longjmp", "vfork",	   "swapcontext",
					    "dlopen",  "dlsym",	  "malloc",	   "__libc_free",
					    "mmap",    "memcpy",  "pthread_create"};

	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		const char *setting = formatted(NAMED "%s", names[i]);

		assert_one_warning(
			run_both_with_messages(anything("jump addresses", LIST(setting))),
			formatted("%s is not traced: ", names[i]));
	}
}

Test(named, warns_of_a_pattern_that_matches_nothing)
{
	assert_one_warning(
		run_both_with_messages(anything("forked", LIST(NAMED "any_leaf,any_lief*"))),
		"matches any_lief*");
}

/* A pattern that starts with a letter reaches into the C library too. */
Test(named, matching_everything_does_no_harm)
{
	char *everything = NAMED "*,_*";

	for (int letter = 'a'; letter <= 'z'; letter++)
		everything = formatted("%s,%c*", everything, letter);
	run_both_with_messages(
		anything("values stack_top threads jump addresses mesh forked", LIST(everything)));
	assert_count(read_calls("."), "any_words", 1);
}

Test(named, summary_has_the_same_counts)
{
	struct command command = anything("recursion values threads", LIST(NAMED "any_*"));

	run_both(command);

	char *expected = untimed_rows("profile", "trace.bin");

	command.env = LIST(NAMED "any_*", SUMMARY);
	run_both(command);
	cr_assert_str_eq(untimed_rows("profile", "trace.bin"), expected);
}

Test(named, zlib_under_python)
{
	const char *script = "import zlib\nfor n in range(5): zlib.crc32(b'abc')";
	struct outcome outcome = analyze("run", "--functions", "crc32", "--", "/usr/bin/python3",
					 "-I", "-c", script);

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_calls(read_calls("trace.bin"), "crc32 @libz.so* x5");
}
