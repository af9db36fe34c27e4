/* The rules for findings about threads, on set figures, so that this machine's load does not
 * matter. */
#include "support/analyzer.h"

#include <string.h>

#define MS UINT64_C(1000000)
#define OPENBLAS "/opt/a/libopenblas.so.0"

/* A process that lives for a second. */
struct figures {
	const char *library;
	const char *second_library;
	const char *cores;
	const char *core_list;
	const char *threads; /* NULL leaves the variables unset */
	uint64_t start_ms;
	uint64_t traced_ms;
	uint64_t cpu_ms;
	uint64_t wait_ms;
	uint64_t tiny_ms;    /* in 1,000 products of order 8; `traced_ms` is one large call */
	uint64_t awake_ms;   /* of its one worker */
	const char *fact[3]; /* section, key and a number */
	const char *quota;
	bool is_rank; /* on a host of 64 cores */
};

static void define_number_fact(struct builder *trace, const char *section, const char *key,
			       const char *value)
{
	if (value)
		define_fact(trace, section, key, FACT_NUMBER, value, strlen(value));
}

static void save_one(uint32_t pid, struct figures figures)
{
	struct builder *trace = new_trace(pid);

	trace->header.start_unix_ns = (1000 + figures.start_ms) * MS;
	trace->header.flags |= TRACE_HAS_CPU_TIME | TRACE_HAS_CPU_WAIT;
	trace->header.cpu_ns = figures.cpu_ms * MS;
	trace->header.cpu_wait_ns = figures.wait_ms * MS;
	define_text_fact(trace, "hardware", "usable_cores", figures.cores);
	define_text_fact(trace, "hardware", "usable_core_list", figures.core_list);
	define_text_fact(trace, "threading", "OMP_NUM_THREADS", figures.threads);
	define_number_fact(trace, "hardware", "cpu_quota_millicores", figures.quota);
	define_number_fact(trace, figures.fact[0], figures.fact[1], figures.fact[2]);
	if (figures.is_rank) {
		trace->header.rank = (int32_t)pid - 1;
		define_number_fact(trace, "hardware", "online_cores", "64");
	}
	if (figures.awake_ms) {
		define_number_fact(trace, "thread_use", "workers", "1");
		define_number_fact(trace, "thread_use", "workers_awake_ns",
				   formatted("%lu", figures.awake_ms * MS));
	}
	define_module(trace, 2, figures.library);
	define_function(trace, FIRST_FREE_FUNCTION, "dsyevd", 2, FIELDS({"n", FIELD_SIGNED}));
	if (figures.second_library) {
		define_module(trace, 3, figures.second_library);
		define_function(trace, FIRST_FREE_FUNCTION + 1, "dsyev", 3,
				FIELDS({"n", FIELD_SIGNED}));
	}
	if (figures.tiny_ms)
		define_function(
			trace, FIRST_FREE_FUNCTION + 2, "dgemm", 2,
			FIELDS({"m", FIELD_SIGNED}, {"n", FIELD_SIGNED}, {"k", FIELD_SIGNED}));
	start_thread(trace, pid);
	if (figures.second_library)
		leaf(trace, 10, 20, FIRST_FREE_FUNCTION + 1, INTEGERS(2));
	leaf(trace, 100, 100 + figures.traced_ms * MS, FIRST_FREE_FUNCTION, INTEGERS(2));
	for (uint64_t i = 0, each = figures.tiny_ms * MS / 1000; each && i < 1000; i++) {
		uint64_t start = 200 + figures.traced_ms * MS + i * each;
		leaf(trace, start, start + each, FIRST_FREE_FUNCTION + 2, INTEGERS(8, 8, 8));
	}
	save_trace(trace, formatted("trace.%u.bin", pid), 1000 * MS);
}

static void save_many(uint32_t count, struct figures figures)
{
	for (uint32_t pid = 1; pid <= count; pid++)
		save_one(pid, figures);
}

/* The one warning, or NULL. */
static const cJSON *warning(void)
{
	const cJSON *found = NULL;
	const cJSON *each;

	cJSON_ArrayForEach(each, json_at(analyze_json("check", "."), "findings")) {
		if (strcmp(json_string(each, "severity"), "warning") != 0)
			continue;
		cr_assert_null(found, "%s", output_of("check", "."));
		found = each;
	}
	return found;
}

static void assert_advice(const char *cause, const char *env)
{
	const cJSON *finding = warning();

	cr_assert_not_null(finding);
	assert_json(finding, formatted("{'kind':'thread-contention','env':%s}", env));
	assert_contains(json_string(finding, "message"), cause);
}

Test(thread_contention, workers_times_threads)
{
	save_many(4, (struct figures){OPENBLAS, .cores = "8", .threads = "8", .traced_ms = 800,
				      .cpu_ms = 2000, .wait_ms = 6000});
	assert_advice("75% of the time, which cost about 600ms: 4 processes run 8 threads each on "
		      "8 cores",
		      "{'OPENBLAS_NUM_THREADS':'2'}");
	assert_number(warning(), "cost_ns", 600e6);
	assert_contains(output_of("."), "     fix    Set OPENBLAS_NUM_THREADS=2. To measure it:");
	assert_contains(output_of("export", "--format", "html", "."),
			"Set OPENBLAS_NUM_THREADS=2.");
}

Test(thread_contention, mkl_uses_every_core_unless_it_is_told)
{
	save_many(2, (struct figures){"/opt/libmkl_rt.so.2", .cores = "4", .traced_ms = 800,
				      .cpu_ms = 2000, .wait_ms = 2000});
	assert_advice("2 processes run 4 threads each on 4 cores", "{'MKL_NUM_THREADS':'2'}");
}

Test(thread_contention, processes_that_take_turns_are_not_blamed_for_other_load)
{
	for (uint32_t pid = 1; pid <= 3; pid++)
		save_one(pid, (struct figures){OPENBLAS, .cores = "8", .threads = "8",
					       .start_ms = UINT64_C(1000) * pid, .traced_ms = 800,
					       .cpu_ms = 4000, .wait_ms = 4000});
	assert_advice("other work took part of the 8 cores", "{'OPENBLAS_NUM_THREADS':'4'}");
}

Test(thread_contention, two_pools_in_one_process)
{
	save_one(1,
		 (struct figures){OPENBLAS, "/opt/b/libopenblas.so.0", .cores = "2", .threads = "2",
				  .traced_ms = 900, .cpu_ms = 2000, .wait_ms = 1000});
	assert_advice("two BLAS libraries", "{'OPENBLAS_THREAD_TIMEOUT':'4'}");
}

Test(thread_contention, ranks_bound_to_one_core_get_one_finding)
{
	for (uint32_t pid = 1; pid <= 4; pid++)
		save_one(pid, (struct figures){OPENBLAS, .cores = "1",
					       .core_list = formatted("%u", pid), .threads = "4",
					       .traced_ms = 800, .cpu_ms = 1000, .wait_ms = 3000});
	assert_json(warning(),
		    "{'kind':'oversubscription','count':4,'env':{'OPENBLAS_NUM_THREADS':'1'}}");
}

Test(thread_contention, ranks_on_cores_of_their_own_do_not_add_up)
{
	for (uint32_t pid = 1; pid <= 4; pid++)
		save_one(pid,
			 (struct figures){OPENBLAS, .cores = "2",
					  .core_list = formatted("%u-%u", 2 * pid, 2 * pid + 1),
					  .threads = "2", .traced_ms = 800, .cpu_ms = 1000,
					  .wait_ms = 1000});
	assert_advice("other work", "{'OPENBLAS_NUM_THREADS':'1'}");
}

Test(thread_contention, no_advice_where_it_would_not_help)
{
	const struct figures cases[] = {
		/* Healthy, on one thread, too brief, hardly in the library, and an MKL that the
		 * program has set to one thread. */
		{OPENBLAS, .cores = "2", .threads = "2", .traced_ms = 900, .cpu_ms = 1900,
		 .wait_ms = 60},
		{OPENBLAS, .cores = "2", .threads = "1", .traced_ms = 900, .cpu_ms = 300,
		 .wait_ms = 700},
		{OPENBLAS, .cores = "2", .threads = "2", .traced_ms = 110, .cpu_ms = 500,
		 .wait_ms = 900},
		{OPENBLAS, .cores = "2", .threads = "2", .traced_ms = 20, .cpu_ms = 500,
		 .wait_ms = 900},
		{"/opt/libmkl_rt.so.2", .cores = "2", .traced_ms = 900, .cpu_ms = 400,
		 .wait_ms = 600},
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		save_many(i < 3 ? 2 : 20, cases[i]);
		cr_assert_null(warning(), "case %zu", i);
	}
}

Test(thread_contention, ranks_bound_to_the_same_core_need_another_binding)
{
	struct figures rank = {OPENBLAS,	 .cores = "1",	.core_list = "5", .threads = "1",
			       .traced_ms = 800, .cpu_ms = 500, .wait_ms = 500,	  .is_rank = true};

	save_many(2, rank);
	assert_contains(json_string(warning(), "message"),
			"2 ranks are all bound to core 5, of the host's 64");
	assert_contains(json_string(warning(), "fix"), "--bind-to core");
	assert_json(json_at(analyze_json("sysinfo", "."), "run.processes.1"),
		    "{'rank':1,'cores':1,'core_list':'5','threads':1}");
	assert_contains(output_of("sysinfo", "."),
			"rank=1 state=exited cores=1 core_list=5 threads=1");
	rank.core_list = "6";
	save_one(2, rank);
	cr_assert_null(warning());
}

Test(thread_contention, a_quota_is_blamed_only_if_it_ran_out)
{
	struct figures run = {OPENBLAS,	      .cores = "8",    .threads = "4", .traced_ms = 900,
			      .cpu_ms = 2000, .wait_ms = 2000, .quota = "3500"};

	save_one(1, run);
	assert_advice("other work", "{'OPENBLAS_NUM_THREADS':'2'}");
	memcpy(run.fact, LIST("thread_use", "throttled_percent", "90"), sizeof run.fact);
	save_one(1, run);
	assert_advice("4 threads share a CPU quota of 3.5 cores, which ran out in 90%",
		      "{'OPENBLAS_NUM_THREADS':'3'}");
}

#define ON_TWO_CORES .cores = "2", .threads = "2", .cpu_ms = 2000
#define THREADED(calls) .fact = {"thread_use", "threaded_calls", #calls}
/* A built library has an empty soname, which no other shares, if its path lacks ".so". */
#define OPENMP_BUILD "/opt/libopenblas", .fact = {"library_uses_openmp", "", "1"}
#define TINY(variable) "{'kind':'threaded-tiny-calls','env':{'" variable "':'1'}}"
#define SPINNING(env) "{'kind':'spinning-threads','env':{" env "}}"

Test(thread_contention, wasted_threads_get_their_librarys_variable)
{
	const struct {
		struct figures figures;
		const char *finding;
	} cases[] = {
		{{OPENBLAS, ON_TWO_CORES, .tiny_ms = 800, THREADED(1000)},
		 TINY("OPENBLAS_NUM_THREADS")},
		/* Waiting for a core is then part of the same trouble. */
		{{OPENBLAS, ON_TWO_CORES, .tiny_ms = 800, .wait_ms = 1500, THREADED(1000)},
		 TINY("OPENBLAS_NUM_THREADS")},
		{{OPENBLAS, ON_TWO_CORES, .tiny_ms = 800, .awake_ms = 1000},
		 TINY("OPENBLAS_NUM_THREADS")},
		{{OPENMP_BUILD, ON_TWO_CORES, .tiny_ms = 800, .awake_ms = 1000},
		 TINY("OMP_NUM_THREADS")},
		{{"/opt/libmkl_rt.so.2", ON_TWO_CORES, .tiny_ms = 800, THREADED(1000)},
		 TINY("MKL_NUM_THREADS")},
		{{"/opt/libblis.so.4", ON_TWO_CORES, .tiny_ms = 800, THREADED(1000)},
		 TINY("BLIS_NUM_THREADS")},
		{{OPENBLAS, ON_TWO_CORES, .traced_ms = 100, .awake_ms = 1000},
		 SPINNING("'OPENBLAS_THREAD_TIMEOUT':'4'")},
		{{OPENMP_BUILD, ON_TWO_CORES, .traced_ms = 100, .awake_ms = 1000},
		 SPINNING("'OMP_WAIT_POLICY':'PASSIVE'")},
		{{"/opt/libmkl_rt.so.2", ON_TWO_CORES, .traced_ms = 100, .awake_ms = 1000,
		  .fact = {"threading", "KMP_BLOCKTIME", "900"}},
		 SPINNING("'KMP_BLOCKTIME':'0'")},
		{{OPENBLAS, ON_TWO_CORES, .tiny_ms = 20, .awake_ms = 1000},
		 SPINNING("'OPENBLAS_NUM_THREADS':'1'")},
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		save_one(1, cases[i].figures);
		cr_assert_not_null(warning(), "case %zu", i);
		assert_json(warning(), cases[i].finding);
	}
}

Test(thread_contention, one_thread_is_not_advised_where_large_calls_would_lose_more)
{
	save_one(1, (struct figures){OPENBLAS, ON_TWO_CORES, .traced_ms = 600, .tiny_ms = 300,
				     THREADED(1001)});
	assert_contains(json_string(warning(), "fix"), "only around the small ones");
	assert_lacks(output_of("check", "--format", "json", "."), "OPENBLAS_NUM_THREADS");
}

Test(thread_contention, workers_times_threads_explains_tiny_calls_too)
{
	save_many(4, (struct figures){OPENBLAS, .cores = "2", .threads = "2", .tiny_ms = 800,
				      .cpu_ms = 500, .wait_ms = 1500, THREADED(1000)});
	assert_advice("4 processes run 2 threads each", "{'OPENBLAS_NUM_THREADS':'1'}");
}

Test(thread_contention, threads_that_are_not_wasted_get_no_advice)
{
	const struct figures cases[] = {
		/* Large calls; tiny ones that ran on one thread, counted and not; the program's own
		 * threads; and workers that were busy while recording was paused. */
		{OPENBLAS, ON_TWO_CORES, .traced_ms = 900, .awake_ms = 1000, THREADED(1)},
		{OPENBLAS, ON_TWO_CORES, .traced_ms = 10, .tiny_ms = 800, .awake_ms = 250,
		 THREADED(1)},
		{OPENBLAS, ON_TWO_CORES, .traced_ms = 10, .tiny_ms = 800, .awake_ms = 250},
		{OPENBLAS, ON_TWO_CORES, .traced_ms = 100, .awake_ms = 300},
		{OPENBLAS, ON_TWO_CORES, .traced_ms = 100, .awake_ms = 1000,
		 .fact = {"run", "was_paused", "1"}},
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		save_one(1, cases[i]);
		cr_assert_null(warning(), "case %zu", i);
	}
}
