/* The views other than the profile, on traces with exact times. */
#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#include "support/analyzer.h"

#define LIB " --lib " SAMPLE_LIBRARY_PATH

Test(analyzer_views, calls_are_in_order_of_entry_across_threads)
{
	save_sample();

	const cJSON *calls = read_calls("trace.bin");

	assert_calls(calls, "dgesv .start_ns=1000 .duration_ns=4000", "  dgetrf .start_ns=1100",
		     "    dgemm .start_ns=1200", "ddot .start_ns=1500 .tid=101",
		     "    dgemm .start_ns=2000", "dgeqrf lwork=-1 .query=true", "dgeqrf lwork=64");
	assert_json(json_at(calls, "3"),
		    "{'name':'ddot','symbol':'ddot','library':'" SAMPLE_LIBRARY_PATH "','pid':100,"
		    "'tid':101,'depth':0,'handle':null,'start_ns':1500,'duration_ns':690,"
		    "'args':{'n':345,'info':0},'result':null,'site':{'offset':'0x1005'}}");
}

Test(analyzer_views, calls_as_text_and_csv)
{
	save_sample();
	cr_assert_str_eq(output_of("calls", "--levels", "2", "--select", "dgesv,dgetrf,dgemm"),
			 "   start (s)   thread     time  call\n"
			 "    0.000001      100   4.00us  dgesv n=8 nrhs=1 -> info=0\n"
			 "    0.000001      100   3.00us    dgetrf m=8 n=8 -> info=0\n");
	cr_assert_str_eq(output_of("calls", "--format", "csv", "--select", "ddot"),
			 "name,symbol,library,pid,tid,depth,handle,start_ns,duration_ns,args,ended,"
			 "query,site_object,site_offset,count,device_ns,source,rank\n"
			 "ddot,ddot," SAMPLE_LIBRARY_PATH ",100,101,0,,1500,690,n=345 -> info=0,"
			 "returned,0," SAMPLE_LIBRARY_PATH ",0x1005,1,,liblapack.so+0x1005,\n");
}

Test(analyzer_views, a_call_that_did_not_return_does_not_lower_the_mean)
{
	struct builder *trace = new_trace(7);

	start_thread(trace, 7);
	leaf(trace, 100, 200, DDOT, INTEGERS(1));
	leaf(trace, 300, 600, DDOT, INTEGERS(1));
	enter(trace, 700, DDOT, INTEGERS(1));
	save_trace(trace, "trace.bin", 0);
	assert_json(analyze_json("shapes"),
		    "{'shapes':[{'calls':3,'min_ns':100,'mean_ns':200,'max_ns':300}]}");
}

Test(analyzer_views, a_call_that_did_not_return_has_no_duration_and_no_outputs)
{
	struct builder *trace = new_trace(7);

	start_thread(trace, 7);
	enter(trace, 10, DDOT, INTEGERS(1));
	unwind(trace, 20);
	enter(trace, 30, DGESV, INTEGERS(2, 1));
	enter(trace, 40, DGETRF, INTEGERS(2, 2));
	save_trace(trace, "trace.bin", 0);
	assert_calls(read_calls("trace.bin"), "ddot .ended=unwound .duration_ns=null info=null",
		     "dgesv .ended=unfinished .duration_ns=null info=null",
		     "  dgetrf .ended=unfinished");
	assert_contains(output_of("report"), "error: the process died in dgesv [unfinished-call]\n"
					     "     call   dgesv@1 n=2 nrhs=1\n"
					     "     then   dgetrf@1 m=2 n=2\n");
	assert_json(analyze_json("shapes", "--select", "ddot"),
		    "{'shapes':[{'calls':1,'min_ns':null,'max_ns':null,'gflops':null}]}");
}

Test(analyzer_views, json_keeps_wide_integers_and_reals_that_are_not_finite)
{
	struct builder *trace = new_trace(1);

	define_function(trace, FIRST_FREE_FUNCTION, "f", SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_SIGNED}, {"u", FIELD_UNSIGNED}, {"x", FIELD_F64},
			       {"y", FIELD_F64}));
	start_thread(trace, 1);
	leaf(trace, 1, 2, FIRST_FREE_FUNCTION,
	     WORDS(UINT64_MAX, UINT64_MAX, real_word(NAN), real_word(-INFINITY)));
	save_trace(trace, "trace.bin", 3);
	assert_contains(output_of("calls", "--format", "json"),
			"{\"n\":-9223372036854775808,\"u\":18446744073709551615,"
			"\"x\":\"NaN\",\"y\":\"-Infinity\",");
}

/* Two products of 2 * 10 * 20 * 5 operations in 2000 ns. */
Test(analyzer_views, shapes)
{
	save_sample();
	cr_assert_str_eq(
		output_of("shapes", "--select", "dgemm"),
		"     calls    total     mean      min      max  GFLOP/s  shape\n"
		"         2   2.00us   1.00us    500ns   1.50us     2.00  dgemm m=10 n=20 k=5\n");
	cr_assert_str_eq(output_of("shapes", "--select", "dgemm", "--format", "csv"),
			 "name,args,calls,total_ns,mean_ns,min_ns,max_ns,gflops,query,device_ns\n"
			 "dgemm,m=10 n=20 k=5,2,2000,1000,500,1500,2,0,\n");
	assert_json(analyze_json("shapes"),
		    "{'shapes':[{'name':'dgesv'},{'name':'dgetrf'},"
		    "{'name':'dgemm','args':{'m':10,'n':20,'k':5},'calls':2,'total_ns':2000,"
		    "'gflops':2},{'name':'ddot'},{'args':{'lwork':64}},"
		    "{'args':{'lwork':-1},'query':true,'gflops':null}]}");
	assert_json(analyze_json("shapes", "--levels", "1", "--top", "2"),
		    "{'shapes':[{'name':'dgesv'},{'name':'ddot'}]}");
}

Test(analyzer_views, a_failed_call_does_not_raise_the_rate)
{
	struct builder *trace = new_trace(1);

	start_thread(trace, 1);
	leaf(trace, 0, 500, DGEMM, INTEGERS(10, 10, 10));
	enter(trace, 600, DGEMM, INTEGERS(10, 10, 10));
	leave_with_info(trace, 601, -3);
	save_trace(trace, "trace.bin", 1000);
	assert_json(analyze_json("shapes"), "{'shapes':[{'calls':2,'total_ns':501,'gflops':4}]}");
}

Test(analyzer_views, shapes_that_differ_only_in_a_real_are_joined_in_text)
{
	struct builder *trace = new_trace(1);

	define_function(trace, FIRST_FREE_FUNCTION, "dscal", SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_UNSIGNED}, {"da", FIELD_F64}));
	start_thread(trace, 1);
	for (unsigned i = 0; i < 20; i++)
		leaf(trace, 100 * i, 100 * i + 10, FIRST_FREE_FUNCTION, WORDS(3, real_word(i + 2)));
	save_trace(trace, "trace.bin", 5000);

	const char *text = output_of("shapes");

	cr_assert_eq(count_occurrences(text, "dscal"), 1);
	assert_contains(text, "        20    200ns");
	assert_contains(text, "dscal n=3 da=*\n");
	assert_contains(output_of("report"), "--da 2" LIB "  # calls=20 total=200ns varies=da\n");
	cr_assert_eq(cJSON_GetArraySize(json_at(analyze_json("shapes"), "shapes")), 20);
}

Test(analyzer_views, bench)
{
	save_sample();
	cr_assert_str_eq(
		output_of("bench"),
		"diag-bench dgesv --n 8 --nrhs 1" LIB "  # calls=1 total=4.00us\n"
		"diag-bench dgetrf --m 8 --n 8" LIB "  # calls=1 total=3.00us level=2\n"
		"diag-bench dgemm --m 10 --n 20 --k 5" LIB "  # calls=2 total=2.00us level=3\n"
		"diag-bench ddot --n 345" LIB "  # calls=1 total=690ns\n"
		"diag-bench dgeqrf --m 4 --n 4 --lwork 64" LIB "  # calls=1 total=300ns\n");
	assert_json(analyze_json("bench", "--levels", "1", "--top", "2", "--dialect", "diag"),
		    "{'bench':[{'name':'dgesv'},{'command':'diag-bench ddot --n 345" LIB "',"
		    "'name':'ddot','args':{'n':345},'calls':1,'total_ns':690}]}");
	cr_assert_str_eq(output_of("bench", "--format", "csv", "--select", "dgetrf"),
			 "name,calls,total_ns,level,command,device_ns\n"
			 "dgetrf,1,3000,2,diag-bench dgetrf --m 8 --n 8" LIB ",\n");
}

Test(analyzer_views, an_argument_named_like_an_option_of_diag_bench_takes_a_prefix)
{
	struct builder *trace = new_trace(1);

	define_function(trace, FIRST_FREE_FUNCTION, "f", SAMPLE_LIBRARY,
			FIELDS({"seed", FIELD_SIGNED}, {"l", FIELD_SIGNED}));
	start_thread(trace, 1);
	leaf(trace, 1, 2, FIRST_FREE_FUNCTION, INTEGERS(4, 5));
	save_trace(trace, "trace.bin", 3);
	assert_contains(output_of("bench"), "diag-bench f --arg-seed 4 --l 5 ");
}

static void save_described_system(void)
{
	struct builder *trace = new_trace(86400);

	define_fact(trace, "run", "argv", FACT_LIST, "./app\0two words", 16);
	define_fact(trace, "hardware", "cpu", FACT_TEXT, "Abacus", 6);
	define_fact(trace, "hardware", "usable_cores", FACT_NUMBER, "3", 1);
	define_fact(trace, "hardware", "online_cores", FACT_NUMBER, "8", 1);
	define_fact(trace, "hardware", "memory_bytes", FACT_NUMBER, "17179869184", 11);
	define_fact(trace, "os", "distribution", FACT_FAILURE, "no such file", 12);
	define_fact(trace, "os", "kernel", FACT_TEXT, "6.1", 3);
	define_fact(trace, "os", "glibc", FACT_TEXT, "2.36", 4);
	define_fact(trace, "threading", "OMP_NUM_THREADS", FACT_TEXT, "4", 1);
	define_fact(trace, "environment", "DIAGTRACE_LEVELS", FACT_TEXT, "2", 1);
	start_thread(trace, 86400);
	enter(trace, 100, DGESV, INTEGERS(8, 1));
	leaf(trace, 200, 300, DGETRF, INTEGERS(8, 8));
	leave(trace, 350);
	save_trace(trace, "trace.bin", 1000);
}

#define TIME_AND_LINES \
	"Where the time went\n" \
	"    250ns  25%  BLAS and LAPACK, 1 call\n" \
	"    750ns  75%  not traced\n\n" \
	"Your lines\n" \
	"    250ns  liblapack.so+0x1001\n" \
	"             dgesv      solve 8x8                                      1 call    250ns" \
	"   1.7 GFLOP/s\n"

Test(analyzer_views, the_report_is_the_default)
{
	save_described_system();
	cr_assert_str_eq(output_of("trace.bin"),
			 "app 'two words': 1.00us on 3 of 8 cores (Abacus)\n"
			 "liblapack.so, 32-bit integers; OMP_NUM_THREADS=4\n"
			 "Filters  DIAGTRACE_LEVELS=2\n\n" TIME_AND_LINES
			 "  For line numbers, build with -g; for a library's calls, set "
			 "DIAGTRACE_BACKTRACE=16.\n\n"
			 "Inside the calls\n"
			 "     calls     total    nested   % run  function\n"
			 "         1     250ns     100ns   25.0%  dgesv\n"
			 "         1     100ns         -   10.0%    dgetrf\n\n"
			 "To repeat the costliest calls\n"
			 "diag-bench dgesv --n 8 --nrhs 1" LIB "  # calls=1 total=250ns\n");
	cr_assert_str_eq(output_of("--all", "trace.bin"),
			 "Command  ./app 'two words'\n"
			 "Started  1970-01-02T00:00:00Z on sample-host, process 86400\n"
			 "Machine  Abacus, 3 of 8 cores usable, 16.0 GiB\n"
			 "System   unknown, Linux 6.1, glibc 2.36\n"
			 "Threads  OMP_NUM_THREADS=4\n"
			 "Filters  DIAGTRACE_LEVELS=2\n"
			 "Library  lapack, blas: " SAMPLE_LIBRARY_PATH
			 ", 32-bit integers\n\n" TIME_AND_LINES "\n"
			 "2 traced calls took 250ns, 25.0% of the 1.00us wall time\n\n"
			 "     calls     total    nested   % run  function\n"
			 "         1     250ns     100ns   25.0%  dgesv\n"
			 "         1     100ns         -   10.0%    dgetrf\n\n"
			 "Costliest calls\n"
			 "diag-bench dgesv --n 8 --nrhs 1" LIB "  # calls=1 total=250ns\n"
			 "diag-bench dgetrf --m 8 --n 8" LIB "  # calls=1 total=100ns level=2\n");
	assert_json(analyze_json("report"),
		    "{'sysinfo':{'hardware':{'cpu':'Abacus'}},'profile':[{'name':'dgesv'}],"
		    "'bench':[{'name':'dgesv'},{'name':'dgetrf','level':2}]}");

	const char *csv = output_of("report", "--format", "csv");

	assert_contains(csv, "section,key,value,calls,total_ns,self_ns,device_ns\n");
	assert_contains(csv, "\nhardware,cpu,Abacus,,,,\n");
	assert_contains(csv, "\nprofile,dgesv > dgetrf,,1,100,100,\n");
	assert_contains(csv, "\nbench,dgesv,diag-bench dgesv --n 8 --nrhs 1" LIB ",1,250,,\n");
}

Test(analyzer_views, sysinfo_of_a_trace)
{
	save_described_system();
	assert_json(analyze_json("sysinfo", "trace.bin"),
		    "{'run':{'argv':['./app','two words'],'host':'sample-host','pid':86400},"
		    "'hardware':{'memory_bytes':17179869184},"
		    "'os':{'distribution':null,'distribution_error':'no such file'},"
		    "'libraries':[{'families':['lapack','blas'],'build_id':'01ab'}],"
		    "'threading':{'OMP_NUM_THREADS':'4'},'cuda':null,'rocm':null,"
		    "'environment':{'DIAGTRACE_LEVELS':'2'}}");
	assert_contains(output_of("sysinfo", "trace.bin"),
			"\nhardware\n  cpu                   Abacus\n");
	assert_contains(output_of("sysinfo", "--format", "csv", "trace.bin"),
			"\nrun,argv.1,two words\n");
}

Test(analyzer_views, sysinfo_without_an_input_is_of_this_machine)
{
	struct utsname names;

	save_described_system();
	cr_assert_eq(uname(&names), 0);
	assert_json(analyze_json("sysinfo"), formatted("{'run':{'host':'%s'},'os':{'kernel':'%s'}}",
						       names.nodename, names.release));
}
