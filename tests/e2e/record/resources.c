/* The program's descriptors, standard error and stack are its own, and the size limit holds. */
#include <stdlib.h>
#include <string.h>

#include "support/installed.h"
#include "support/subjects.h"
#include "support/summaries.h"

static struct outcome record(const char *words, const char *const *env)
{
	run(COMMAND(.argv = LIST("rm", "-f", "trace.bin")));
	return run(COMMAND(.argv = steps("hazards", words), .env = env, .traced = true));
}

static long missed_calls(const char *input)
{
	assert_starts_incomplete(input, "recording had a gap");
	return strtol(rest_of_line(analyze(input).out, "had a gap: "), NULL, 10);
}

Test(resources, every_call_is_recorded_or_counted_across_a_shortage_of_descriptors)
{
	const char *const *const modes[] = {NULL, LIST(SUMMARY), LIST(without_mappings())};
	static const char *const ways[] = {
		"dots=1 use-descriptors shapes=9999 free-descriptors dots=90000",
		"use-descriptors shapes=10000 free-descriptors dots=90000",
	};

	for (size_t i = 0; i < 6; i++) {
		struct outcome outcome = record(ways[i % 2], modes[i / 2]);

		assert_one_warning(outcome, "Too many open files");
		assert_lacks(analyze("profile").err, "damage");
		cr_assert_str_eq(list_folder("."), "trace.bin");

		long recorded = profiled_calls("trace.bin", "ddot");

		cr_assert_geq(recorded, 90000, "case %zu", i);
		cr_assert_eq(recorded + missed_calls("trace.bin"), 100000, "case %zu", i);
	}
	cr_assert_eq(analyze("reduce", "-o", "reduced").status, 0);
	cr_assert_eq(missed_calls("reduced"), 10000);
}

Test(resources, a_call_that_returns_in_a_gap_is_not_taken_for_a_death)
{
	record("dots=1 inside-call starve-and-call=9000 free-descriptors", NULL);
	assert_count(read_calls("trace.bin"), "dgemv .ended=unknown", 1);
	assert_lacks(analyze("check").out, "unfinished-call");
	assert_lacks(analyze("profile").out, "no return");
}

Test(resources, every_listing_of_a_trace_with_a_gap_says_so)
{
	static const char *const listings[] = {"report", "profile", "shapes", "bench"};

	record("dots=1 starve-and-call=9000 free-descriptors", NULL);
	for (size_t i = 0; i < 4; i++) {
		assert_contains(analyze(listings[i]).out, "Incomplete: recording had a gap");
		assert_json(analyze_json(listings[i], "trace.bin"),
			    "{'caveats':[{'kind':'incomplete-trace'}]}");
	}
}

Test(resources, results_are_not_written_over_another_trace)
{
	record("dots=1", LIST("DIAGTRACE_OUTPUT=other.bin"));
	record("dots=2", NULL);
	assert_refused(analyze("report", "-o", "other.bin"), "other.bin is a trace");
	assert_refused(analyze("reduce", "-o", "other.bin"), "other.bin is a trace");
	cr_assert_eq(own_calls("other.bin", "ddot"), 1);
	for (int round = 0; round < 2; round++)
		cr_assert_eq(analyze("reduce", "-o", "small.bin").status, 0);
}

Test(resources, a_death_after_a_gap_is_still_found)
{
	record("dots=1 starve-and-call=9000 free-descriptors inside-call kill", NULL);
	assert_contains(analyze("check").out, "the process died in dgemv");
}

Test(resources, a_death_in_a_gap_is_not_passed_as_healthy)
{
	record("dots=1 starve-and-call=9000 inside-call kill", NULL);
	cr_assert_gt(missed_calls("trace.bin"), 0);
}

Test(resources, one_free_descriptor_is_enough)
{
	for (int round = 0; round < 3; round++)
		expect_output(COMMAND(.argv = steps("hazards", "use-descriptors=1 dots=90000")),
			      "");
	cr_assert_str_eq(list_folder("."), "trace.bin trace.bin.old trace.bin.old.1");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 90000);
	assert_undamaged("trace.bin");
}

Test(resources, nothing_is_written_to_a_file_that_took_descriptor_2)
{
	record("data-on-2=data dots=9 truncate=0 dots=9",
	       LIST("DIAGTRACE_LAYER=trace,profile", "DIAGTRACE_LOG_LEVEL=debug"));
	cr_assert_eq(file_size("data"), 0);
}

Test(resources, messages_follow_a_deliberate_redirection)
{
	record("freopen=log dots=1 truncate=0 dots=1", LIST("DIAGTRACE_LAYER=trace"));
	assert_contains(read_file("log", NULL), "ddot n=1");
	assert_contains(read_file("log", NULL), "diagtrace: cannot extend");
}

/* The classic alternate stack has 8 KiB, of which the kernel's frame takes over 3. */
Test(resources, tracing_takes_under_two_kibibytes_of_stack)
{
	static const char *const ways[] = {
		"dots=1",
		"dots=90000 shapes=9000 _exit=0",
		"block dots=9000",
		"dots=9 use-descriptors dots=9000 free-descriptors dots=9",
	};
	const char *const *const settings[] = {
		LIST("DIAGTRACE_LOG_LEVEL=debug"),
		LIST(SUMMARY),
		LIST("DIAGTRACE_MAX_SIZE=64K"),
		LIST(without_mappings()),
		LIST("DIAGTRACE_LAYER=bench,profile", "DIAGTRACE_LOG_PATH=log"),
		LIST("DIAGTRACE_CHECK=nan", "DIAGTRACE_CAPTURE=ddot@1"),
		openblas_backend().env,
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
		for (size_t j = 0; j < sizeof settings / sizeof *settings; j++) {
			const char *words = formatted("painted-stack %s", ways[i]);
			const char *own =
				run_ok(COMMAND(.argv = steps("hazards", words), .env = settings[j]))
					.out;
			long added = strtol(record(words, settings[j]).out, NULL, 10) -
				     strtol(own, NULL, 10);

			cr_expect(added > 0 && added < 2048, "%s with %s: %ld bytes", ways[i],
				  settings[j][0], added);
		}
	}
}

Test(resources, a_summary_gives_up_detail_to_fit_the_size_limit)
{
	for (size_t kib = 64; kib <= 4096; kib *= 4) {
		record("shapes=600000", LIST(formatted("DIAGTRACE_MAX_SIZE=%zuK", kib)));
		cr_assert_leq(file_size("trace.bin"), kib << 10);
		cr_assert_eq(own_calls("trace.bin", "ddot"), 600000, "%zu KiB", kib);
		assert_lacks(analyze("trace.bin").out, "Incomplete");
		assert_contains(analyze("shapes").err, "pooled");
	}
}

Test(resources, recording_stops_where_even_a_summary_cannot_fit)
{
	for (size_t kib = 4; kib <= 40; kib += 6) {
		run(COMMAND(.argv = LIST("rm", "-f", "trace.bin")));

		struct outcome outcome = run_ok(
			COMMAND(.argv = steps("process", "threads=8 nest=200"), .traced = true,
				.env = LIST(formatted("DIAGTRACE_MAX_SIZE=%zuK", kib))));

		assert_contains(outcome.err,
				"reached DIAGTRACE_MAX_SIZE; later calls are not recorded");
		cr_assert_leq(file_size("trace.bin"), kib << 10);
		assert_starts_incomplete("trace.bin", "at a size limit");
		assert_lacks(analyze("check").out, "unfinished-call");
	}
}

/* It recorded `dots=1 inside-call starve-and-call=2000 free-descriptors dots=10 _exit=3`. */
Test(resources, format_3_fixture)
{
	const char *fixture = source_path("tests/fixtures/v3/gap.bin");

	cr_assert_eq(profiled_calls(fixture, "ddot") + missed_calls(fixture), 2011);
	assert_contains(unwrapped(analyze(fixture).out), "exit status 3");

	const char *profile = analyze("profile", fixture).out;

	cr_assert_gt(strtol(profile, NULL, 10), 0, "%s", profile);
	assert_contains(profile, " wall time\nIncomplete: ");
}
