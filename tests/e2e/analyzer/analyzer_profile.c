#include <string.h>

#include "support/analyzer.h"

#define CSV_HEADER "name,depth,calls,total_ns,self_ns,query,path,device_ns\n"
#define profile_rows(...) \
	(output_of("profile", "--format", "csv", __VA_ARGS__) + strlen(CSV_HEADER))

Test(analyzer_profile, text_is_nested_and_costliest_first)
{
	save_sample();
	cr_assert_str_eq(output_of("profile"),
			 "7 traced calls took 5.00us on 2 threads; on the busiest, 4.31us, "
			 "43.1% of the 10.0us wall time\n\n"
			 "     calls     total    nested % table  function\n"
			 "         1    4.00us    3.00us   80.0%  dgesv\n"
			 "         1    3.00us    2.00us   60.0%    dgetrf\n"
			 "         2    2.00us         -   40.0%      dgemm\n"
			 "         1     690ns         -   13.8%  ddot\n"
			 "         1     300ns         -    6.0%  dgeqrf\n"
			 "         1      10ns         -    0.2%  dgeqrf (workspace query)\n");
}

Test(analyzer_profile, json)
{
	save_sample();
	assert_json(analyze_json("profile"),
		    "{'wall_ns':10000,'traced_ns':5000,'wall_share':0.431,'profile':["
		    "{'name':'dgesv','calls':1,'total_ns':4000,'self_ns':1000,'children':["
		    " {'name':'dgetrf','calls':1,'total_ns':3000,'self_ns':1000,'children':["
		    "  {'name':'dgemm','calls':2,'total_ns':2000,'self_ns':2000,'children':[]}]}]},"
		    "{'name':'ddot','total_ns':690},{'name':'dgeqrf','total_ns':300},"
		    "{'name':'dgeqrf','total_ns':10,'query':true}]}");
}

Test(analyzer_profile, csv)
{
	save_sample();
	cr_assert_str_eq(output_of("profile", "--format", "csv"),
			 CSV_HEADER "dgesv,0,1,4000,1000,0,dgesv,\n"
				    "dgetrf,1,1,3000,1000,0,dgesv > dgetrf,\n"
				    "dgemm,2,2,2000,2000,0,dgesv > dgetrf > dgemm,\n"
				    "ddot,0,1,690,690,0,ddot,\n"
				    "dgeqrf,0,1,300,300,0,dgeqrf,\n"
				    "dgeqrf,0,1,10,10,1,dgeqrf,\n");
}

Test(analyzer_profile, levels_cut_the_tree_and_keep_its_times)
{
	save_sample();
	cr_assert_str_eq(profile_rows("--levels", "2", "--select", "dges?,dgetrf,dgemm"),
			 "dgesv,0,1,4000,1000,0,dgesv,\n"
			 "dgetrf,1,1,3000,1000,0,dgesv > dgetrf,\n");
}

Test(analyzer_profile, a_selected_call_goes_under_its_nearest_selected_caller)
{
	save_sample();
	cr_assert_str_eq(profile_rows("--select", "DGESV,blas"),
			 "dgesv,0,1,4000,1000,0,dgesv,\n"
			 "dgemm,1,2,2000,2000,0,dgesv > dgemm,\n"
			 "ddot,0,1,690,690,0,ddot,\n");

	struct outcome none = analyze("profile", "--select", "zgemm");

	cr_assert_eq(none.status, 0);
	assert_contains(none.err, "no call matches --select zgemm");
}

Test(analyzer_profile, by_thread_and_by_process)
{
	save_sample();
	assert_json(analyze_json("profile", "--by", "thread"),
		    "{'profile':[{'name':'thread 100 of process 100','group':true,'total_ns':4310},"
		    "{'name':'thread 101 of process 100','children':[{'name':'ddot'}]}]}");
	save_process("child.bin", 102, "run");
	assert_json(analyze_json("profile", "--by", "process", "."),
		    "{'profile':[{'name':'process 100','total_ns':5000},"
		    "{'name':'process 102','children':[{'name':'ddot','total_ns':10}]}]}");
}

Test(analyzer_profile, recursion_collapses_in_text_and_counts_once_when_flat)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	enter(trace, 0, DGETRF, INTEGERS(4, 4));
	enter(trace, 100, DGETRF, INTEGERS(4, 2));
	enter(trace, 200, DGETRF, INTEGERS(4, 1));
	leaf(trace, 210, 260, DGEMM, INTEGERS(1, 1, 1));
	leave(trace, 300);
	leave(trace, 400);
	leaf(trace, 500, 650, DGEMM, INTEGERS(2, 2, 2));
	leave(trace, 800);
	save_trace(trace, "trace.bin", 1000);

	assert_contains(output_of("profile"),
			"function\n"
			"         3     800ns     200ns   80.0%  dgetrf (2 recursive)\n"
			"         2     200ns         -   20.0%    dgemm\n");
	cr_assert_eq(count_occurrences(output_of("profile", "--all"), "dgetrf"), 3);
	assert_json(json_at(analyze_json("profile"), "profile.0.children.0.children"),
		    "[{'name':'dgetrf','total_ns':100,'children':[{'name':'dgemm'}]}]");
	cr_assert_str_eq(profile_rows("--flat"), "dgetrf,0,3,800,600,0,dgetrf,\n"
						 "dgemm,0,2,200,200,0,dgemm,\n");
}

Test(analyzer_profile, a_long_tail_collapses_only_in_text)
{
	enum {
		FUNCTIONS = 200
	};
	struct builder *trace = new_trace(1);

	for (unsigned i = 1; i <= FUNCTIONS; i++)
		define_function(trace, FIRST_FREE_FUNCTION + i, formatted("step%u", i),
				SAMPLE_LIBRARY, FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 1);
	for (unsigned i = 1; i <= FUNCTIONS; i++)
		leaf(trace, 1000 * i, 1001 * i, FIRST_FREE_FUNCTION + i, INTEGERS(i));
	save_trace(trace, "trace.bin", 1000000);

	/* 120 rows are shown, and 1 + 2 + ... + 80 is 3240. */
	assert_contains(output_of("profile"),
			"step81\n        80    3.24us         -    0.3%  ... 80 more\n");
	cr_assert_lt(count_occurrences(output_of("report"), "\n"), 60);
	assert_contains(output_of("shapes"), "... 100 more");
	cr_assert_eq(count_occurrences(output_of("profile", "--all"), "step"), FUNCTIONS);
	cr_assert_eq(count_occurrences(output_of("shapes", "--format", "csv"), "step"), FUNCTIONS);
	cr_assert_eq(count_occurrences(output_of("bench"), "step"), FUNCTIONS);

	const cJSON *report = analyze_json("report");

	cr_assert_eq(cJSON_GetArraySize(json_at(report, "profile")), FUNCTIONS);
	cr_assert_eq(cJSON_GetArraySize(json_at(report, "bench")), FUNCTIONS);
}

/* Handle 3 has the address that handle 1 had, and handle 9 is never defined. */
static void save_calls_with_handles(void)
{
	const unsigned solver = FIRST_FREE_FUNCTION;
	struct builder *trace = new_trace(1);

	define_function(trace, solver, "solver", SAMPLE_LIBRARY,
			FIELDS({"handle", FIELD_HANDLE}, {"n", FIELD_UNSIGNED}));
	define_handle(trace, 1, 0xa0);
	define_handle(trace, 2, 0xb0);
	define_handle(trace, 3, 0xa0);
	start_thread(trace, 1);
	enter(trace, 0, solver, WORDS(1, 5));
	leaf(trace, 10, 20, DGEMM, INTEGERS(1, 1, 1));
	enter(trace, 30, solver, WORDS(2, 5));
	next_chunk(trace, 0);
	leaf(trace, 40, 50, DDOT, INTEGERS(1));
	leave(trace, 60);
	leave(trace, 400);
	leaf(trace, 500, 800, solver, WORDS(3, 5));
	leaf(trace, 900, 1000, DDOT, INTEGERS(2));
	leaf(trace, 1100, 1110, solver, WORDS(9, 6));
	save_trace(trace, "trace.bin", 2000);
}

Test(analyzer_profile, a_call_without_a_handle_takes_its_callers)
{
	save_calls_with_handles();
	assert_calls(read_calls("trace.bin"), "solver handle=\"0xa0\" .handle=\"0xa0\"",
		     "  dgemm .handle=\"0xa0\"", "  solver .handle=\"0xb0\"",
		     "    ddot .handle=\"0xb0\"", "solver .handle=\"0xa0\"", "ddot .handle=null",
		     "solver handle=null .handle=null");
	assert_contains(output_of("bench"),
			"diag-bench solver --n 5 --lib " SAMPLE_LIBRARY_PATH "  # calls=2 ");
}

Test(analyzer_profile, by_handle_follows_the_outermost_and_tells_a_reused_address_apart)
{
	save_calls_with_handles();
	assert_json(analyze_json("profile", "--by", "handle"),
		    "{'profile':["
		    "{'name':'handle 0xa0 (number 1 of process 1)','total_ns':400,'children':["
		    " {'children':[{'name':'solver','children':[{'name':'ddot'}]},"
		    "  {'name':'dgemm'}]}]},"
		    "{'name':'handle 0xa0 (number 3 of process 1)','total_ns':300},"
		    "{'name':'no handle','total_ns':110}]}");
}
