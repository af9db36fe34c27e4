/* diag-analyze diff. Times that matter come from traces that are built to order. */
#include "cuda/cuda_support.h"
#include "support/analyzer.h"

#include <stdio.h>
#include <string.h>

static void trace_as(const char *output, const char *words, const char *setting,
		     const char *other_setting)
{
	run_ok(COMMAND(.argv = steps("workload", words), .traced = true,
		       .env = LIST(formatted("DIAGTRACE_OUTPUT=%s", output), setting,
				   other_setting)));
}

/* A dgesv with a dgemm inside that takes half its time, and then a ddot. */
static void save_run(const char *name, uint64_t solve_ns, uint64_t dot_ns)
{
	struct builder *trace = new_trace(100);

	snprintf(trace->header.run, sizeof(trace->header.run), "%s", name);
	start_thread(trace, 100);
	enter(trace, 0, DGESV, INTEGERS(8, 1));
	leaf(trace, 0, solve_ns / 2, DGEMM, INTEGERS(2, 3, 4));
	leave(trace, solve_ns);
	leaf(trace, solve_ns, solve_ns + dot_ns, DDOT, INTEGERS(5));
	save_trace(trace, name, solve_ns + dot_ns);
}

static const cJSON *entry_with(const cJSON *list, const char *path, const char *json)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, list)
		if (cJSON_Compare(json_find(entry, path), parse_json(json), true))
			return entry;
	cr_assert_fail("no %s is %s in %s", path, json, cJSON_PrintUnformatted(list));
	return NULL;
}

#define gate(...) (analyze("diff", "--fail-above", __VA_ARGS__).status)

Test(diff, the_largest_change_comes_first_in_every_format)
{
	save_run("a", 10000, 9000);
	save_run("b", 14000, 6000);
	assert_json(
		analyze_json("diff", "a", "b"),
		"{'total':{'a':{'calls':2,'total_ns':19000},'b':{'total_ns':20000}},'system':[],"
		"'paths':[{'path':['dgesv'],'delta_ns':4000,'b':{'self_ns':7000}},"
		"{'path':['ddot'],'delta_ns':-3000},{'path':['dgesv','dgemm'],'delta_ns':2000}],"
		"'shapes':[{'name':'dgesv'},{'name':'ddot'},{'args':{'m':2,'n':3,'k':4}}]}");
	assert_contains(
		output_of("diff", "a", "b"),
		"  +4.00us    +40.0%    10.0us    14.0us          1          1  dgesv\n"
		"  -3.00us    -33.3%    9.00us    6.00us          1          1  ddot\n"
		"  +2.00us    +40.0%    5.00us    7.00us          1          1  dgesv > dgemm\n");
	cr_assert_str_eq(output_of("diff", "a", "b", "--format", "csv", "--top", "1"),
			 "kind,name,detail,query,change,a_calls,b_calls,a_total_ns,b_total_ns,"
			 "a_device_ns,b_device_ns,delta_ns,a_value,b_value\n"
			 "total,,,,,2,2,19000,20000,,,1000,,\n"
			 "path,dgesv,dgesv,0,changed,1,1,10000,14000,,,4000,,\n"
			 "shape,dgesv,dgesv n=8 nrhs=1,0,changed,1,1,10000,14000,,,4000,,\n");
}

Test(diff, calls_and_shapes_come_and_go)
{
	trace_as("a/", "dot=3 dot=4 multiply=2", NULL, NULL);
	trace_as("b/", "dot=4 child-dot=4 dot=5 solve=2", NULL, NULL);
	cJSON *results = analyze_json("diff", "a", "b");
	const cJSON *paths = json_at(results, "paths");
	const cJSON *shapes = json_at(results, "shapes");

	assert_json(entry_with(paths, "path", "[\"dgemm\"]"),
		    "{'change':'vanished','delta_calls':-2}");
	assert_json(entry_with(paths, "path", "[\"dgesv\",\"dgetrf\"]"), "{'change':'new'}");
	assert_json(entry_with(paths, "path", "[\"ddot\"]"), "{'a':{'calls':2},'b':{'calls':3}}");
	assert_json(entry_with(shapes, "args.n", "3"), "{'change':'vanished'}");
	assert_json(entry_with(shapes, "args.n", "4"), "{'change':'changed','delta_calls':1}");
	assert_json(entry_with(shapes, "args.n", "5"), "{'change':'new'}");
	assert_json(entry_with(json_at(results, "system"), "key", "\"processes\""),
		    "{'a':'1','b':'2'}");
	assert_lacks(output_of("diff", "a", "b"), "dgesv > dgetrf");
	assert_contains(output_of("diff", "a", "b", "--all"), "dgesv > dgetrf");
}

Test(diff, names_the_libraries_and_thread_settings_that_differ)
{
	trace_as("a", "solve=100", "OPENBLAS_NUM_THREADS", NULL);
	trace_as("b", "solve=100", "OPENBLAS_NUM_THREADS=1", preloading(OPENBLAS_FILE));
	cJSON *results = analyze_json("diff", "a", "b");
	const cJSON *system = json_at(results, "system");
	const cJSON *path = entry_with(system, "key", "\"lapack.path\"");

	assert_contains(json_string(path, "a"), "/lapack/liblapack.so");
	assert_contains(json_string(path, "b"), "/openblas-pthread/");
	assert_contains(json_string(entry_with(system, "key", "\"lapack.version\""), "b"),
			"OpenBLAS");
	assert_json(entry_with(json_at(results, "paths"), "path", "[\"dgesv\",\"dgetrs\"]"),
		    "{'change':'vanished'}");
	assert_contains(output_of("diff", "a", "b"), "OPENBLAS_NUM_THREADS: not set -> 1\n");
}

Test(diff, a_second_run_has_the_same_system)
{
	trace_as("a", "solve=9", NULL, NULL);
	trace_as("b", "solve=9", NULL, NULL);
	assert_json(analyze_json("diff", "a", "b"), "{'system':[]}");
	cr_assert_eq(gate("0", "--metric", "calls,flops", "a", "b"), 0);
}

Test(diff, the_gate_is_on_the_total)
{
	save_run("base", 99990, 10);
	save_run("noisy", 99990, 900);
	save_run("slow", 124990, 10);
	cr_assert_eq(gate("0", "base", "base"), 0);
	cr_assert_eq(gate("5", "base", "noisy"), 0);
	cr_assert_eq(gate("5", "--select", "ddot", "base", "noisy"), 1);
	cr_assert_eq(gate("25", "base", "slow"), 0);
	cr_assert_eq(gate("24.9%", "base", "slow"), 1);
	cr_assert_eq(gate("24.9", "--select", "dgemm", "--format", "json", "base", "slow"), 1);
	cr_assert_eq(gate("0", "slow", "base"), 0);
	assert_contains(analyze("diff", "--fail-above", "10", "base", "slow").err,
			"time grew by 25%");
}

Test(diff, flops_and_calls_can_be_gated)
{
	trace_as("a", "multiply=2", NULL, NULL);
	trace_as("b", "multiply=3 dot=1", NULL, NULL);
	assert_json(analyze_json("diff", "a", "b"), "{'total':{'a':{'flops':131072}}}");
	cr_assert_eq(gate("49", "--metric", "flops", "a", "b"), 1);
	cr_assert_eq(gate("51", "--metric", "flops", "a", "b"), 0);
	cr_assert_eq(gate("51", "--metric", "flops,calls", "a", "b"), 1);
	cr_assert_eq(gate("1000", "--select", "ddot", "a", "b"), 1);
}

Test(diff, a_gate_that_cannot_tell_does_not_pass)
{
	const char *killed = source_path("tests/fixtures/v1/killed.bin");
	const char *untimed = sample_log("rocblas-bench");

	save_run("base", 1000000000, 10);
	cr_assert_eq(analyze("diff", "base", killed).status, 0);
	cr_assert_eq(gate("10", "base", killed), 2);
	cr_assert_eq(gate("10", "--select", "dgemv", "base", "base"), 2);
	cr_assert_eq(gate("10", untimed, untimed), 2);
	cr_assert_eq(gate("10", "--metric", "calls", untimed, untimed), 0);
}

Test(diff, a_lost_rank_does_not_pass_for_a_speedup)
{
	for (int rank = 0; rank < 2; rank++)
		for (const char *const *job = LIST("a", "b"); *job; job++)
			run_ok(COMMAND(.argv = steps("workload", "dot=1"), .traced = true,
				       .env = LIST(formatted("DIAGTRACE_OUTPUT=%s/", *job),
						   formatted("DIAGTRACE_RUN=%s", *job),
						   "WORLD_SIZE=2", formatted("RANK=%d", rank))));
	cr_assert_eq(gate("0", "--metric", "calls", "a", "b"), 0);
	write_text("b/trace.r1.bin", "");
	cr_assert_eq(gate("0", "--metric", "calls", "a", "b"), 2);
}

static void trace_on_device(const char *words, const char *output, const char *setting)
{
	struct command command = on_standins(
		"steps", words, LIST(formatted("DIAGTRACE_OUTPUT=%s", output), setting));

	command.traced = true;
	run_ok(command);
}

/* The stand-in kernel `long` takes five seconds on the device. */
Test(diff, device_time_counts_when_both_runs_have_it)
{
	trace_on_device("start function=long launch", "a", GPU_TIME);
	trace_on_device("start function=long launch launch", "b", GPU_TIME);
	trace_on_device("start function=long launch", "host", NULL);
	assert_json(json_at(analyze_json("diff", "a", "b"), "paths.0"),
		    "{'kernel':'long','delta_ns':5000000000}");
	cr_assert_eq(gate("99", "a", "b"), 1);
	cr_assert_eq(gate("101", "a", "b"), 0);

	struct outcome mixed = analyze("diff", "--format", "json", "host", "b");

	assert_contains(mixed.err, "only b has device time");
	assert_lacks(mixed.out, "device_ns");
}

Test(diff, a_summary_has_the_calls_of_a_trace)
{
	trace_as("a", "dots=50 multiply=3 solve=9", NULL, NULL);
	trace_as("b", "dots=50 multiply=3 solve=9", "DIAGTRACE_MODE=summary", NULL);
	cJSON *results = analyze_json("diff", "a", "b");
	const cJSON *row;

	assert_json(results, "{'total':{'b':{'calls':54},'percent':{'calls':0,'flops':0}}}");
	for (const char *const *list = LIST("paths", "shapes"); *list; list++)
		cJSON_ArrayForEach(row, json_at(results, *list))
			assert_json(row, "{'delta_calls':0}");
}

Test(diff, a_log_matches_a_trace_on_the_arguments_that_both_know)
{
	static const char log[] =
		"MKL_VERBOSE DGEMM(N,T,64,32,16,0x7ffc1000,0x7f001000,64,0x7f002000,32,0x7ffc1008,"
		"0x7f003000,64) 2.00ms CNR:OFF Dyn:1 FastMM:1 TID:0  NThr:1\n";

	write_text("mkl.log", log);
	trace_as("b", "multiply=3", NULL, NULL);
	assert_json(analyze_json("diff", "mkl.log", "b"),
		    "{'system':null,'shapes':[{'args':{'m':64,'alpha':null},'change':'changed',"
		    "'a':{'calls':1,'total_ns':2000000},'b':{'calls':3}}]}");
}

Test(diff, text_from_a_trace_stays_text)
{
	static const char hostile[] = "=1+\033[2J\xff";
	struct builder *trace = new_trace(7);

	define_fact(trace, "threading", "OMP_NUM_THREADS", FACT_TEXT, hostile, strlen(hostile));
	define_function(trace, FIRST_FREE_FUNCTION, hostile, SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 7);
	leaf(trace, 0, 10, FIRST_FREE_FUNCTION, INTEGERS(1));
	save_trace(trace, "b", 20);
	save_run("a", 10, 10);
	for (const char *const *format = LIST("text", "csv", "json"); *format; format++) {
		char *compared = output_of("diff", "--format", *format, "a", "b");
		char *fitted = output_of("scale", "--format", *format, "--metric", "calls", "1=b",
					 "2=b", "3=b");
		char *both = formatted("%s%s", compared, fitted);

		assert_contains(compared, "[2J");
		assert_contains(fitted, "[2J");
		for (const char *const *raw = LIST("\033", "\xff", ",=1", "\n=1"); *raw; raw++)
			assert_lacks(both, *raw);
	}
}

Test(diff, bad_usage_loses_nothing)
{
	save_run("a", 10, 10);
	save_run("b", 10, 10);
	assert_refused(analyze("diff", "a"), "two inputs");
	assert_refused(analyze("diff", "a", "./missing"), "No such file");
	assert_refused(analyze("diff", "--fail-above", "-1", "a", "b"), "expected a number");
	assert_refused(analyze("diff", "--metric", "calls", "a", "b"), "--fail-above");
	assert_refused(analyze("diff", "-o", "a", "a", "b"), "not writing over it");
	assert_refused(analyze("diff", "-o", "b", "a", "b"), "not writing over it");
}
