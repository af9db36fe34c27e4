/* Whenever a process is killed, its trace opens and holds every call that had returned. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../../unit/seeded.h"
#include "support/fast_calls.h"
#include "support/stress.h"

#define SOLVERS 3
#define SMALL_LIMIT "DIAGTRACE_MAX_SIZE=400K"

static double solves_by(int solver, const cJSON *shapes, const char *name)
{
	const cJSON *shape;
	double calls = 0;

	cJSON_ArrayForEach(shape, shapes)
		if (strcmp(json_string(shape, "name"), name) == 0 && !json_find(shape, "counted") &&
		    json_number(shape, "args.lda") == 2 + solver)
			calls += json_number(shape, "calls");
	return calls;
}

/* Says whether there was still something to kill. */
static bool check_kill(const char *step, const char *const *env, bool may_lose)
{
	unlink(scratch_path("trace.bin"));

	const char *said =
		run_ok(COMMAND(.argv = steps("killed", step), .env = env, .traced = true)).out;

	if (strcmp(said, "no ptrace\n") == 0)
		skip_as_expected(KERNEL_LIMIT, "ptrace is not allowed here");

	const uint64_t *counters = (const uint64_t *)read_file("returned", NULL);
	const cJSON *shapes = NULL;

	if (file_exists("trace.bin")) {
		struct outcome outcome = analyze("shapes", "--format", "json");

		CHECK(outcome.status == 0 && !strstr(outcome.err, "damage") &&
			      !strstr(outcome.err, "cut"),
		      "%s: %s", step, outcome.err);
		shapes = json_at(parse_json(outcome.out), "shapes");
	}
	double least_nested = 0;
	double most_nested = 0;

	for (int solver = 0; solver < SOLVERS; solver++) {
		double returned = (double)counters[solver];
		double solves = solves_by(solver, shapes, "dgesv");
		double nested = solves_by(solver, shapes, "dgetrf");

		CHECK(solves <= returned + 1 && (may_lose || solves >= returned) &&
			      nested <= solves,
		      "%s: solver %d made %.0f calls, and the trace has %.0f with %.0f beneath",
		      step, solver, returned, solves, nested);
		least_nested += may_lose ? solves - 1 : returned;
		most_nested += solves;
	}

	/* A call that was only counted does not say which solver made it. */
	double nested = calls_named(shapes, "dgetrf");

	CHECK(nested >= least_nested && nested <= most_nested,
	      "%s: %.0f nested calls, not %.0f to %.0f", step, nested, least_nested, most_nested);
	return strcmp(said, "killed\n") == 0;
}

/* Each power of two is as likely as the next, so that many kills come while the file is made. */
static void kill_at_random(const char *const *env, int kills, bool may_lose)
{
	uint64_t seed = 7;

	for (int i = 0; i < kills; i++) {
		uint64_t longest_us = 128U << random_below(&seed, 9);
		int delay = (int)random_below(&seed, longest_us);

		cr_assert(check_kill(formatted("after-us=%d", delay), env, may_lose));
	}
}

Test(kills, of_a_trace)
{
	kill_at_random(LIST(TRACE), rounds(40, 1000), false);
	assert_takes_fast_path(COMMAND(.argv = steps("killed", "solve=3000")), 1500);
}

Test(kills, of_a_summary)
{
	kill_at_random(LIST(SUMMARY), rounds(40, 1000), false);
}

Test(kills, of_a_trace_that_turns_into_a_summary)
{
	kill_at_random(LIST(SMALL_LIMIT), rounds(40, 1000), false);
}

Test(kills, through_buffers_lose_calls_but_repeat_none)
{
	kill_at_random(LIST(TRACE, without_mappings()), rounds(10, 250), true);
	kill_at_random(LIST(SUMMARY, without_mappings()), rounds(20, 250), true);
}

static void tear_each_write(const char *mode)
{
	const char *preload =
		formatted("%s:%s", without_mappings(), program_path("libtorn-writes.so"));
	int torn = 0;

	while (run(COMMAND(.argv = steps("long-run", "sizes=400 solves=3000"), .traced = true,
			   .env = LIST(mode, preload, formatted("TORN_WRITE=%d", torn))))
		       .status == -SIGKILL) {
		assert_lacks(analyze("profile").err, "damage");
		cr_assert_eq(unlink(scratch_path("trace.bin")), 0);
		torn++;
	}
	cr_assert_gt(torn, 0);
	cr_assert_eq(own_calls("trace.bin", "dgesv"), 3000);
}

Test(kills, in_the_middle_of_writing_a_buffer)
{
	tear_each_write(TRACE);
	tear_each_write(SUMMARY);
}

static void kill_at_each_step(const char *setting)
{
	int stop = 0;

	while (check_kill(formatted("at-stop=%d", stop), LIST(setting), false))
		stop++;
	cr_assert_gt(stop, 10);
}

Test(kills, at_each_step_in_the_growth_of_a_trace)
{
	kill_at_each_step(TRACE);
}

Test(kills, at_each_step_in_the_growth_of_a_summary)
{
	kill_at_each_step(SUMMARY);
	kill_at_each_step(SMALL_LIMIT);
}
