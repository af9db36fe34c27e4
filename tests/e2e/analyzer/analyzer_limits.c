/* Traces with very many of something, and gates on runs that could not all be read. */
#include <string.h>

#include "support/analyzer.h"

static struct outcome run_capped(const char *arguments)
{
	return run_script(formatted("ulimit -v 262144; exec \"$0\" %s", arguments));
}

static void save_facts(unsigned count, unsigned rounds)
{
	struct builder *trace = new_trace(1);

	for (unsigned i = 0; i < count * rounds; i++)
		define_fact(trace, "environment", formatted("V%u", i % count), FACT_TEXT,
			    i < count * (rounds - 1) ? "old" : "new", 3);
	start_thread(trace, 1);
	leaf(trace, 1, 2, DDOT, INTEGERS(1));
	save_trace(trace, "trace.bin", 10);
}

Test(analyzer_limits, facts)
{
	save_facts(4096, 20);
	struct outcome outcome = run_capped("sysinfo --format json trace.bin");

	cr_expect_eq(count_occurrences(outcome.out, "\"new\""), 4096, "%s", outcome.err);
	assert_lacks(outcome.out, "\"old\"");
	save_facts(4097, 1);
	assert_refused(run_capped("trace.bin"), "trace.bin: more than 4096 facts");
}

Test(analyzer_limits, members_of_an_enumeration)
{
	for (unsigned count = 4096; count <= 4097; count++) {
		struct builder *trace = new_trace(1);

		define_enumeration(trace, 1, count);
		save_trace(trace, count == 4096 ? "most.bin" : "more.bin", 10);
	}
	output_of("profile", "most.bin");
	assert_refused(run_capped("profile more.bin"), "more than 4096 members in an enumeration");
}

Test(analyzer_limits, libraries)
{
	/* The builder's own library serves two families. */
	for (unsigned count = 1024; count <= 1025; count++) {
		struct builder *trace = new_trace(1);

		for (unsigned id = 3; id <= count; id++) {
			define_module(trace, id, formatted("/opt/%u/liblapack.so", id));
			define_function(trace, DGESV, "dgesv", id, FIELDS({"n", FIELD_SIGNED}));
		}
		save_trace(trace, count == 1024 ? "most.bin" : "more.bin", 10);
	}
	assert_contains(run_capped("sysinfo most.bin").out, "/opt/1024/liblapack.so");
	assert_refused(run_capped("sysinfo more.bin"), "more than 1024 traced libraries");
}

Test(analyzer_limits, a_summary_is_read_down_to_the_greatest_depth)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	start_chunk(trace, TRACE_CHUNK_TOTALS, 0);
	for (uint64_t id = 1; id <= 200000; id++)
		put_entry(trace, (struct built_entry){id, id - 1, DGESV, .calls = 1});
	save_trace(trace, "trace.bin", 10);
	struct outcome outcome = run_capped("profile --flat --format json trace.bin");

	assert_json(parse_json(outcome.out), "{'profile': [{'name': 'dgesv', 'calls': 256}]}");
	assert_contains(outcome.err, "damaged");
}

/* Thread t makes its calls at t, t + 2,500 and so on, so each place among them all is known. */
Test(analyzer_limits, thousands_of_threads_that_die_in_one_function)
{
	enum {
		THREADS = 2500,
		CALLS = 300
	};
	struct builder *trace = new_trace(1);

	trace->writes_only_changes = true;
	for (uint64_t tid = 1; tid <= THREADS; tid++) {
		start_thread(trace, tid);
		for (uint64_t start = tid; start <= THREADS * CALLS; start += THREADS)
			leaf(trace, start, start + 1, DDOT, INTEGERS(1));
		enter(trace, THREADS * CALLS + tid, DDOT, INTEGERS(1));
	}
	save_trace(trace, "trace.bin", 0);
	struct outcome outcome = run_capped("check --format json trace.bin");

	assert_json(json_at(parse_json(outcome.out), "findings"),
		    formatted("[{'kind':'unfinished-call','count':%d,'call':%d}]", THREADS,
			      THREADS * CALLS + 1));
	outcome = run_capped("calls --select dgemm trace.bin");
	cr_expect_eq(outcome.status, 0, "%s", outcome.err);
}

Test(analyzer_limits, a_finding_counts_each_process_once)
{
	for (uint32_t pid = 1; pid <= 3; pid++) {
		struct builder *trace = new_trace(pid);

		define_fact(trace, "hardware", "usable_cores", FACT_NUMBER, "2", 1);
		define_fact(trace, "library_threads", "libsample.so.1", FACT_NUMBER, "4", 1);
		start_thread(trace, pid);
		leaf(trace, 1, 2, DDOT, INTEGERS(1));
		leaf(trace, 3, 4, DGEMM, INTEGERS(1, 1, 1));
		save_trace(trace, formatted("%u.bin", pid), 10);
	}
	assert_json(parse_json(output_of("check", "--format", "json", ".")),
		    "{'findings': [{'kind': 'oversubscription', 'count': 3}]}");
}

static void save_run(const char *folder)
{
	make_folder(folder);
	for (uint32_t pid = 1; pid <= 3; pid++)
		save_process(formatted("%s/trace.%u.bin", folder, pid), pid, "run");
}

static void expect_gates_to_give(int status, const char *run)
{
	struct outcome outcomes[] = {
		analyze("diff", "--metric", "calls", "--fail-above", "1", "whole", run),
		analyze("scale", "--metric", "calls", "1=whole", "2=whole", "4=whole",
			formatted("8=%s", run)),
	};

	for (int i = 0; i < 2; i++) {
		cr_expect_eq(outcomes[i].status, status, "%s: %s", run, outcomes[i].err);
		if (status != 0)
			assert_contains(outcomes[i].err, "some of its traces could not be read");
	}
}

Test(analyzer_limits, no_gate_passes_a_run_with_an_unreadable_trace)
{
	save_run("whole");
	expect_gates_to_give(0, "whole");

	save_run("magic");
	spoil_file("magic/trace.2.bin", 0, 4, 0);
	expect_gates_to_give(2, "magic");

	save_run("header");
	spoil_file("header/trace.2.bin", offsetof(struct trace_header, ns_per_tick), 8, 0);
	expect_gates_to_give(2, "header");

	output_of("reduce", "whole", "-o", "reduced.bin");
	expect_gates_to_give(0, "reduced.bin");
	spoil_file("reduced.bin", file_size("reduced.bin") / 3, 4, 0);
	expect_gates_to_give(2, "reduced.bin");
}
