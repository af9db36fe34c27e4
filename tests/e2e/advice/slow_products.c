/* The rules for slow-products, on set figures, so that this machine's load does not matter. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <string.h>

#define MS UINT64_C(1000000)
#define PRODUCT FIRST_FREE_FUNCTION
/* A kernel is recorded under a soname, and the builder gives these files an empty one. */
#define OPENBLAS "/opt/libopenblas"
#define MKL "/opt/libmkl_rt"
#define AVX2 "sse2 fma avx avx2"
#define AVX512 AVX2 " avx512f avx512vl"

/* Ten products of 2 GFLOP each, at 2.5 GHz. The peak is 40 GFLOP/s with AVX2, and 80 with AVX-512.
 */
struct figures {
	const char *library;
	const char *features;
	const char *kernel;
	const char *variable;
	const char *value;
	unsigned call_ms;
	unsigned wait_ms; /* of all threads, in each call */
	unsigned threads;
	unsigned other_ms; /* of CPU time, outside the calls */
	bool is_skinny;
};

static void save(uint32_t pid, struct figures figures)
{
	struct builder *trace = new_trace(pid);
	uint64_t call_ns = figures.call_ms * MS;
	unsigned threads = figures.threads ? figures.threads : 1;
	char *features = formatted("%s", figures.features);

	trace->header.start_unix_ns = 1000 * MS;
	trace->header.flags |= TRACE_HAS_CPU_TIME | TRACE_HAS_CPU_WAIT;
	trace->header.cpu_wait_ns = 10 * MS * figures.wait_ms;
	trace->header.cpu_ns =
		10 * call_ns * threads - trace->header.cpu_wait_ns + figures.other_ms * MS;
	for (char *space = features; (space = strchr(space, ' '));)
		*space++ = '\0';
	define_fact(trace, "hardware", "features", FACT_LIST, features,
		    strlen(figures.features) + 1);
	define_text_fact(trace, "hardware", "cpu", "Some CPU @ 2.50GHz");
	define_text_fact(trace, "hardware", "usable_cores", "8");
	define_text_fact(trace, "threading", "OMP_NUM_THREADS", formatted("%u", threads));
	define_text_fact(trace, "library_kernels", "", figures.kernel);
	define_text_fact(trace, "environment", figures.variable, figures.value);
	define_module(trace, 2, figures.library);
	define_function(trace, PRODUCT, "dgemm", 2,
			FIELDS({"m", FIELD_SIGNED}, {"n", FIELD_SIGNED}, {"k", FIELD_SIGNED}));
	start_thread(trace, pid);
	for (uint64_t i = 0; i < 10; i++)
		leaf(trace, i * call_ns, (i + 1) * call_ns, PRODUCT,
		     figures.is_skinny ? INTEGERS(10000, 10000, 10) : INTEGERS(1000, 1000, 1000));
	save_trace(trace, formatted("trace.%u.bin", pid), 10 * call_ns + figures.other_ms * MS);
}

/* The one such finding, or NULL. */
static const cJSON *finding_in(const char *input)
{
	const cJSON *found = NULL;
	const cJSON *each;

	cJSON_ArrayForEach(each, json_at(analyze_json("check", input), "findings")) {
		if (strcmp(json_string(each, "kind"), "slow-products") != 0)
			continue;
		cr_assert_null(found);
		found = each;
	}
	return found;
}

static const cJSON *finding_for(struct figures figures)
{
	save(1, figures);
	const cJSON *finding = finding_in(".");

	cr_assert_not_null(finding);
	return finding;
}

Test(slow_products, an_unrecognised_cpu_gets_the_kernel_for_its_recorded_features)
{
	const cJSON *finding =
		finding_for((struct figures){OPENBLAS, AVX2, "Prescott", .call_ms = 250});

	assert_json(finding, "{'env':{'OPENBLAS_CORETYPE':'Haswell'}}");
	assert_contains(json_string(finding, "message"),
			"2.50s at 8.0 GFLOP/s a core, where the peak is about 40: OpenBLAS uses "
			"its Prescott kernel");
	/* At three quarters of the peak, 20 GFLOP take 0.667 s. */
	cr_assert_float_eq(json_number(finding, "cost_ns"), 1.833e9, 1e6);
	assert_json(finding_for((struct figures){OPENBLAS, AVX512, "Prescott", .call_ms = 250}),
		    "{'env':{'OPENBLAS_CORETYPE':'SkylakeX'}}");
}

Test(slow_products, ranks_with_threads_share_one_finding)
{
	struct figures figures = {MKL,		AVX512,	       "def",	    "MKL_CBWR",
				  "COMPATIBLE", .call_ms = 50, .threads = 4};

	save(2, figures);
	assert_json(finding_for(figures), "{'count':2,'env':{'MKL_CBWR':'AVX512'}}");
	assert_contains(output_of("check", "."), "10.0 GFLOP/s a core");
}

Test(slow_products, a_library_with_no_safe_setting_gets_words_alone)
{
	const cJSON *finding = finding_for((struct figures){
		"/opt/libblis", AVX2, "generic", "BLIS_ARCH_TYPE", "25", .call_ms = 250});

	assert_string(finding, "fix", "Unset BLIS_ARCH_TYPE.");
	assert_unknown(finding, "env");
	finding = finding_for((struct figures){"/opt/libown.so", AVX2, .call_ms = 250});
	assert_contains(json_string(finding, "message"), "/opt/libown.so makes poor use");
	assert_unknown(finding, "env");
}

Test(slow_products, no_finding_where_the_library_is_not_at_fault)
{
	const struct figures cases[] = {
		{"/opt/libown.so", AVX512, .call_ms = 40},
		{"/opt/libown.so", AVX512, .call_ms = 400, .wait_ms = 360},
		{"/opt/libown.so", AVX512, .call_ms = 400, .wait_ms = 800, .threads = 4},
		{"/opt/libown.so", AVX512, .call_ms = 400, .is_skinny = true},
		{OPENBLAS, AVX512, "SkylakeX", .call_ms = 400},
		{OPENBLAS, AVX512, "Haswell", "OPENBLAS_CORETYPE", "Haswell", .call_ms = 400,
		 .wait_ms = 350},
		{"/opt/libown.so", AVX512, .call_ms = 400, .wait_ms = 360, .other_ms = 9000},
		{OPENBLAS, "sse2", "Prescott", .call_ms = 400},
		/* On AMD's CPUs, this file holds fast kernels too. */
		{MKL, AVX2, "def", .call_ms = 60},
		{"/usr/lib/blas/libblas.so.3", AVX512, .call_ms = 900},
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		save(1, cases[i]);
		cr_assert_null(finding_in("."), "case %zu", i);
	}
}

#ifdef __x86_64__
/* Load can only slow the products further, so this is steady. */
Test(slow_products, openblas_held_to_an_old_kernel)
{
	if (!__builtin_cpu_supports("avx2"))
		skip_as_expected(OTHER_PROCESSOR, "this CPU has no AVX2");
	run_ok(COMMAND(.argv = LIST(debian_python(), "-c",
				    "import numpy\na = numpy.ones((1200, 1200))\na @ a"),
		       .env = EXTENDED(openblas_backend().env, "OPENBLAS_CORETYPE=Prescott"),
		       .traced = true));
	const cJSON *finding = finding_in("trace.bin");

	cr_assert_not_null(finding);
	assert_number(finding, "source.line", 3);
	assert_contains(json_string(finding, "fix"), "Unset OPENBLAS_CORETYPE");
}
#endif
