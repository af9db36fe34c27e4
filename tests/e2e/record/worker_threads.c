/* Calls on a library's worker threads lie under the call that started them. */
#include <string.h>

#include "support/installed.h"
#include "support/subjects.h"
#include "support/summaries.h"

static void record(const char *words, const char *const *env)
{
	expect_output(COMMAND(.argv = steps("threaded-solves", words), .env = env), "");
}

static const cJSON *child_named(const cJSON *nodes, const char *name)
{
	const cJSON *node;

	cJSON_ArrayForEach(node, nodes)
		if (strcmp(json_string(node, "name"), name) == 0)
			return node;
	cr_assert_fail("no %s in %s", name, cJSON_PrintUnformatted(nodes));
	return NULL;
}

/* Gives the sum of the self times, after checking that no row outlasts its caller. */
static double self_ns_under(const cJSON *nodes, double most_ns)
{
	const cJSON *node;
	double total_ns = 0;
	double self_ns = 0;

	cJSON_ArrayForEach(node, nodes) {
		total_ns += json_number(node, "total_ns");
		self_ns += json_number(node, "self_ns") +
			   self_ns_under(json_at(node, "children"), json_number(node, "total_ns"));
	}
	cr_assert_leq(total_ns, most_ns);
	return self_ns;
}

/* The stand-in's dposv calls dpotrf, which has 12 pieces of work. */
static void assert_solves(const cJSON *top, int solves)
{
	const cJSON *pieces = json_at(top, "0.children.0.children");

	cr_assert_eq(cJSON_GetArraySize(top), 1, "%s", cJSON_PrintUnformatted(top));
	assert_json(json_at(top, "0"), formatted("{'name':'dposv','calls':%d}", solves));
	assert_json(json_at(top, "0.children.0"),
		    formatted("{'name':'dpotrf','calls':%d}", solves));
	cr_assert_eq(cJSON_GetArraySize(pieces), 2, "%s", cJSON_PrintUnformatted(top));
	cr_assert_eq(json_number(child_named(pieces, "dcopy"), "calls"), 12 * solves);
	cr_assert_eq(json_number(child_named(pieces, "dscal"), "calls"), 12 * solves);
	cr_assert_eq(json_number(child_named(pieces, "dscal"), "children.0.calls"), 12 * solves);
}

Test(worker_threads, counts_do_not_depend_on_threads_and_time_counts_once)
{
	static const char *const ways[] = {"P1", "P4", "O1", "O2", "O4"};

	for (size_t i = 0; i < 10; i++) {
		record(formatted("solve=%s solve=%s", ways[i / 2], ways[i / 2]),
		       i % 2 ? LIST(SUMMARY) : NULL);
		cr_assert_eq(analyze("reduce", "-o", "reduced").status, 0);
		for (size_t j = 0; j < 2; j++) {
			const cJSON *profile = analyze_json("profile", j ? "reduced" : "trace.bin");
			double traced_ns = json_number(profile, "traced_ns");

			assert_solves(json_at(profile, "profile"), 2);
			cr_assert_leq(traced_ns, json_number(profile, "wall_ns"));
			cr_assert_eq(self_ns_under(json_at(profile, "profile"), traced_ns),
				     traced_ns);
		}
	}
}

/* Each of the 12 sleeps for 10 ms. */
Test(worker_threads, their_own_time_is_shown)
{
	record("solve=P4", NULL);

	const cJSON *profile = analyze_json("profile", "trace.bin");
	const cJSON *row = child_named(json_at(profile, "profile.0.children.0.children"), "dscal");

	cr_assert_geq(json_number(row, "worker_ns"), 119e6);
	cr_assert_gt(json_number(row, "total_ns"), 0);
	assert_contains(rest_of_line(analyze("profile").out, "dscal"), "on worker threads");
	assert_count(read_calls("trace.bin"), "dscal .depth=2", 12);
	cr_assert_eq(cJSON_GetArraySize(read_calls("trace.bin")), 2 + 3 * 12);
}

Test(worker_threads, obey_the_limit_on_levels)
{
	record("solve=P2 solve=O2", LIST("DIAGTRACE_LEVELS=1"));
	assert_calls(read_calls("trace.bin"), "dposv x2");
	record("solve=P2 solve=O2", LIST("DIAGTRACE_LEVELS=3"));
	assert_count(read_calls("trace.bin"), "dscal .depth=2", 24);
	assert_count(read_calls("trace.bin"), "dswap", 0);
}

Test(worker_threads, lie_in_the_callers_region)
{
	record("begin=step solve=P2 solve=O2 end", NULL);

	const cJSON *top = json_at(analyze_json("profile", "trace.bin"), "profile");

	cr_assert_eq(cJSON_GetArraySize(top), 1);
	assert_json(json_at(top, "0"), "{'name':'region:step','calls':1}");
	assert_solves(json_at(top, "0.children"), 2);
}

Test(worker_threads, the_programs_own_openmp_threads_are_not_workers)
{
	record("side-by-side=3", NULL);
	assert_solves(json_at(analyze_json("profile", "trace.bin"), "profile"), 3);
	record("side-by-side=3", LIST("DIAGTRACE_EXCLUDE=dposv,dpotrf"));
	assert_count(read_calls("trace.bin"), "dscal .depth=0", 36);
	assert_count(read_calls("trace.bin"), "dcopy .depth=0", 36);
}

Test(worker_threads, do_not_go_under_another_threads_unrelated_call)
{
	record("keep-busy solve=O2 solve=O4 solve=P2", NULL);

	const cJSON *top = json_at(analyze_json("profile", "trace.bin"), "profile");
	const cJSON *pieces = json_at(child_named(top, "dposv"), "children.0.children");

	cr_assert_eq(json_number(child_named(pieces, "dscal"), "calls"), 36);
	cr_assert_eq(json_number(child_named(pieces, "dcopy"), "calls"), 36);
}

Test(worker_threads, the_live_profile_nests_them_too)
{
	record("solve=P2", LIST("DIAGTRACE_LAYER=profile", "DIAGTRACE_LOG_PATH=log"));
	assert_contains(rest_of_line(read_file("log", NULL), "      dscal"), "on worker threads");
}

Test(worker_threads, numpys_eigh_has_the_same_calls_on_one_thread_and_on_two)
{
	const char *script = "import numpy as n; a = n.random.default_rng(0).random((400, 400)); "
			     "n.linalg.eigh(a + a.T)";

	for (int threads = 1; threads <= 2; threads++)
		run_ok(COMMAND(.argv = LIST(require_cached("venv/bin/python", "test"), "-c",
					    script),
			       .traced = true,
			       .env = LIST(formatted("OPENBLAS_NUM_THREADS=%d", threads),
					   formatted("DIAGTRACE_OUTPUT=%d.bin", threads))));

	const cJSON *two = read_calls("2.bin");

	cr_assert_eq(cJSON_GetArraySize(read_own_calls("1.bin")),
		     cJSON_GetArraySize(read_own_calls("2.bin")));
	cr_assert_gt(count_calls(two, "dlaed4"), 400);
	assert_count(two, "dlaed4 .depth=0", 0);
}

/* It recorded `begin=step solve=P2 end`. */
Test(worker_threads, format_3_fixture)
{
	const char *fixture = source_path("tests/fixtures/v3/workers.bin");

	assert_undamaged(fixture);
	assert_solves(json_at(analyze_json("profile", fixture), "profile.0.children"), 1);
}
