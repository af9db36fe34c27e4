/* What `diag-analyze check` finds, and that it finds no error in a healthy run. */
#include "cuda/cuda_support.h"
#include "support/analyzer.h"

#include <string.h>

static const cJSON *checked_findings(const char *input, int status)
{
	struct outcome outcome = analyze("check", "--format", "json", input);

	cr_assert_eq(outcome.status, status, "%s%s", outcome.out, outcome.err);
	return json_at(parse_json(outcome.out), "findings");
}

/* Fails unless there is just one of this kind, with the members that assert_json expects. */
static void assert_finding(const cJSON *findings, const char *kind, const char *members,
			   const char *words)
{
	const cJSON *each;
	size_t count = 0;

	cJSON_ArrayForEach(each, findings) {
		if (strcmp(json_string(each, "kind"), kind) != 0)
			continue;
		count++;
		assert_json(each, members);
		assert_contains(json_string(each, "message"), words);
	}
	cr_assert_eq(count, 1, "%s in %s", kind, cJSON_Print(findings));
}

static const cJSON *faults_on(const char *const *env, const char *words, int status)
{
	run_ok(COMMAND(.argv = steps("faults", words), .env = env, .traced = true));
	return checked_findings("trace.bin", status);
}

static const cJSON *faults(const char *words, int status)
{
	return faults_on(reference_backend().env, words, status);
}

static const cJSON *after_steps(const char *program, const char *words, int status)
{
	run(COMMAND(.argv = steps(program, words), .traced = true));
	return checked_findings(".", status);
}

Test(findings, a_crash_names_the_call_its_site_and_its_bench_line)
{
	const cJSON *findings = after_steps("process", "dots=3 shell=true crash", 1);

	assert_finding(findings, "unfinished-call", "{'severity':'error','name':'ddot','call':4}",
		       "died");
	assert_contains(json_string(findings, "0.command"), "diag-bench ddot --n 8 ");
	assert_contains(json_string(findings, "0.site"), "process.c:");
	cr_assert(cJSON_Compare(findings, json_at(analyze_json("report", "."), "findings"), true));
	assert_contains(analyze("check", "--format", "csv").out,
			"\nunfinished-call,error,the process died in ddot,ddot,4,1,");
}

Test(findings, only_the_thread_that_exits_inside_a_call_is_an_error)
{
	/* The reference LAPACK's xerbla stops the program. */
	assert_finding(faults("thread-lda=1", 1), "error-status", "{'name':'LAPACKE_dgesv'}",
		       "argument 4 (lda) of dgesv");
	assert_contains(analyze("check").out,
			"error: the process exited from inside LAPACKE_dgesv");
	after_steps("process", "stuck-thread dot=1", 0);
	assert_contains(analyze("check").out, "note: a thread was still in dgemv");
}

Test(findings, an_exec_is_no_crash)
{
	after_steps("process", "stuck-thread exec", 0);
	assert_contains(analyze("check", ".").out, "started another program");
}

Test(findings, a_live_process_may_be_hung)
{
	struct outcome outcome =
		run_script(formatted("LD_PRELOAD='%s' '%s' stuck-thread dot=1 sleep-ms=50000 | { "
				     "read line; \"$0\" check;"
				     " kill $(\"$0\" check --format csv | sed -n "
				     "'2s/.*,dgemv,1,1,\\([0-9]*\\),.*/\\1/p'); }",
				     build_path("libdiagtrace.so"), program_path("process")));

	assert_contains(outcome.out,
			"warning: the process is still running and has been in dgemv for");
}

Test(findings, an_illegal_argument_is_named_once_and_numbered_across_threads)
{
	const char *const *env = openblas_backend().env;

	assert_finding(faults_on(env, "ldb=2 thread-ldb=2 ldb=1 ldb=2 ldb=1", 1), "error-status",
		       "{'severity':'error','name':'dgemm','call':3,'count':2}",
		       "argument 10 (ldb = 1)");
	assert_finding(faults_on(env, "singular-lda=1", 1), "error-status",
		       "{'name':'LAPACKE_dgesv'}", "info = -5: argument 5 (lda = 1)");
}

Test(findings, a_positive_info_is_a_warning_with_its_meaning)
{
	assert_finding(faults("singular-lda=2", 0), "error-status",
		       "{'severity':'warning','name':'LAPACKE_dgesv','call':1}",
		       "singular, since pivot 2 ");
	assert_finding(faults("indefinite", 0), "error-status", "{'name':'LAPACKE_dsygv'}",
		       "info = 4: b is not positive definite");
}

Test(findings, a_failure_that_the_caller_handled_is_none)
{
	cr_assert_eq(cJSON_GetArraySize(faults("recover", 0)), 0);
	cr_assert_eq(count_calls(read_calls("trace.bin"), "dlag2s info=1"), 1);
	cr_assert_str_eq(output_of("check"), "No findings.\n");
}

Test(findings, a_call_that_made_an_inf_is_told_from_one_that_was_handed_a_nan)
{
	const char *const *env = LIST("DIAGTRACE_CHECK=nan");
	const cJSON *made = faults_on(env, "scale=1 scale=1e200 scale=nan scale=1e200", 1);

	assert_finding(made, "first-nan", "{'name':'dscal','call':2,'count':2}", "Inf");
	cr_assert_eq(cJSON_GetArraySize(made), 1);
	assert_finding(faults_on(env, "scale=1 scale=nan", 0), "nan-input",
		       "{'severity':'warning','call':2}", "was handed NaN");
}

/* The tracer does not scan drotm's param, since which of its elements are read depends on it. */
Test(findings, an_inf_after_an_input_that_was_not_scanned_blames_no_call)
{
	const char *const *env = EXTENDED(reference_backend().env, "DIAGTRACE_CHECK=nan");

	run_ok(COMMAND(.argv = steps("nans", "rotate rotate"), .env = env, .traced = true));
	assert_finding(checked_findings("trace.bin", 0), "nan-output",
		       "{'severity':'warning','name':'cblas_drotm','call':1,'count':2}",
		       "returned Inf in y");
	run_ok(COMMAND(.argv = steps("nans", "overflow"), .env = env, .traced = true));
	assert_json(checked_findings("trace.bin", 1), "[{'kind':'first-nan','name':'dgemm'}]");
}

Test(findings, heavy_work_gets_advice_on_the_reference_blas_alone)
{
	assert_finding(faults("heavy", 0), "reference-blas", "{'severity':'note','name':'dgemm'}",
		       "blas/libblas.so.3");
	assert_json(faults_on(openblas_backend().env, "heavy", 0), "[]");
}

Test(findings, two_blas_libraries_are_no_finding_but_a_blind_spot_is)
{
	const cJSON *findings =
		after_steps("loader",
			    "open=" BESIDE "libblas-one.so dot=ddot_ open=" BLAS_FILE
			    " dot=ddot_ dlmopen=" BLAS_FILE,
			    0);

	assert_finding(findings, "blind-spot", "{'severity':'warning'}", "dlmopen");
	cr_assert_eq(cJSON_GetArraySize(findings), 1);
}

Test(findings, advice_from_the_system)
{
	static const char runtimes[] = "/a/libgomp.so.1\0/b/libiomp5.so";
	struct builder *trace = new_trace(7);

	define_fact(trace, "hardware", "usable_cores", FACT_NUMBER, "64", 2);
	define_fact(trace, "hardware", "cpu_quota_millicores", FACT_NUMBER, "1500", 4);
	define_fact(trace, "threading", "OPENBLAS_NUM_THREADS", FACT_TEXT, "8", 1);
	define_fact(trace, "threading", "openmp_runtimes", FACT_LIST, runtimes, sizeof runtimes);
	define_module(trace, 2, "/opt/libopenblas.so.0");
	define_function(trace, FIRST_FREE_FUNCTION, "dasum", 2, FIELDS({"n", FIELD_SIGNED}));
	start_thread(trace, 7);
	for (uint64_t i = 0; i < 10000; i++)
		leaf(trace, 100 * i, 100 * i + 50, FIRST_FREE_FUNCTION, INTEGERS(2));
	save_trace(trace, "trace.bin", 2000000);

	const cJSON *findings = checked_findings("trace.bin", 0);

	assert_finding(findings, "oversubscription",
		       "{'severity':'warning','env':{'OPENBLAS_NUM_THREADS':'2'}}",
		       "8 threads, but the CPU quota is 1.5 cores");
	assert_finding(findings, "two-openmp", "{'severity':'warning'}",
		       "/a/libgomp.so.1 and /b/libiomp5.so");
}

static const cJSON *with_second_thread_at(uint64_t start)
{
	struct builder *trace = new_trace(7);

	define_handle(trace, 1, 0x1000);
	define_function(trace, FIRST_FREE_FUNCTION, "solve", SAMPLE_LIBRARY,
			FIELDS({"handle", FIELD_HANDLE}));
	start_thread(trace, 7);
	leaf(trace, 100, 200, FIRST_FREE_FUNCTION, WORDS(1));
	leaf(trace, 500, 600, FIRST_FREE_FUNCTION, WORDS(1));
	start_thread(trace, 8);
	leaf(trace, start, start + 100, FIRST_FREE_FUNCTION, WORDS(1));
	save_trace(trace, "trace.bin", 1000);
	return checked_findings("trace.bin", 0);
}

Test(findings, threads_may_take_turns_on_a_handle)
{
	cr_assert_eq(cJSON_GetArraySize(with_second_thread_at(300)), 0);
	assert_finding(with_second_thread_at(150), "shared-handle", "{'tid':8,'handle':'0x1000'}",
		       "threads 7 and 8");
}

#define THRICE(words) words words words

Test(findings, a_gpu_status_and_a_handle_for_each_call)
{
	struct command command = on_standins(
		"steps", "start " THRICE(THRICE("gemm=1 recreate ")) "gemm=1 gemm_badly", NULL);

	command.traced = true;
	run_ok(command);
	assert_finding(checked_findings("trace.bin", 1), "handle-churn", "{'name':'cublasDgemm'}",
		       "10 handles");
	assert_contains(analyze("check").out,
			"error: cublasDgemm failed with status CUBLAS_STATUS_INVALID_VALUE");
}

Test(findings, the_status_of_a_size_query_is_no_failure)
{
	const cJSON *findings =
		after_steps("rocm-6/calls", "create=0 ask-size getrf gemm=96 take-size gemm=-1", 1);

	assert_count(read_calls("trace.bin"), "* .result=rocblas_status_size_increased", 2);
	assert_finding(findings, "error-status", "{'name':'rocblas_dgemm','call':2,'count':1}",
		       "rocblas_status_invalid_size");
}

Test(findings, work_that_is_not_ready_and_a_symbol_that_is_absent_are_no_failures)
{
	expect_output(on_standins("lookup",
				  "open=libcuda.so.1 dlsym=cuInit call dlsym=cuEventQuery call "
				  "dlsym=cuGetProcAddress adopt=1 query=2000:cuNothing",
				  LIST("DIAGTRACE_INCLUDE=cuEventQuery,cuGetProcAddress")),
		      "0\n600\nnull 500 0\n");
	assert_calls(read_calls("trace.bin"), "cuEventQuery .result=CUDA_ERROR_NOT_READY",
		     "cuGetProcAddress .result=CUDA_ERROR_NOT_FOUND");
	cr_assert_str_eq(output_of("check"), "No findings.\n");
}

static void assert_cause(const char *script, const char *cause)
{
	assert_contains(run_script(formatted("TMPDIR=\"$PWD\" %s", script)).err, cause);
	cr_assert_str_empty(list_folder("."));
}

Test(findings, run_explains_an_empty_trace)
{
	assert_cause("\"$0\" run true", "loaded no BLAS");
	assert_cause("\"$0\" run \"$1\"", "never called it");
	assert_cause("DIAGTRACE_EXCLUDE=blas \"$0\" run \"$1\" dot=1", "filtered out");
	assert_cause(formatted("\"$0\" run '%s' dot=3", program_path("dot-static-blas")),
		     "its BLAS is linked statically");
	assert_cause("\"$0\" run /sbin/ldconfig --version", "no library can be preloaded");
}

Test(findings, run_explains_that_a_setgid_program_ignores_the_preload)
{
	if (run_script("cp /bin/true app && chgrp 65534 app && chmod g+s app").status != 0)
		skip_as_expected(PRIVILEGES, "only root can give a file to another group");
	assert_contains(analyze("run", "./app").err, "setuid or setgid");
}

static void assert_healthy(const char *const *argv)
{
	run_ok(COMMAND(.argv = argv, .env = openblas_backend().env, .traced = true));
	checked_findings(".", 0);
}

Test(findings, healthy_numpy_and_scipy)
{
	assert_healthy(LIST(debian_python(), script_path("real", "solvers.py")));
}

Test(findings, healthy_r)
{
	assert_healthy(LIST(RSCRIPT, script_path("real", "solvers.R")));
}

Test(findings, healthy_octave)
{
	assert_healthy(LIST(OCTAVE, script_path("real", "solvers.m")));
}

Test(findings, carry_the_programs_stack_if_it_was_kept)
{
	require_unwinder();
	const cJSON *findings =
		faults_on(LIST("DIAGTRACE_CHECK=nan", "DIAGTRACE_BACKTRACE=8"), "scale=1e200", 1);

	cr_assert_str_eq(json_string(findings, "0.stack.0.function"), "scale");
	cr_assert_str_eq(json_string(findings, "0.stack.1.function"), "take_step");
	assert_contains(analyze("check").out, "\n  stack  scale (");
	cr_assert_null(
		json_find(faults_on(LIST("DIAGTRACE_CHECK=nan"), "scale=1e200", 1), "0.stack"));
}
