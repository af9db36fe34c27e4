/* Pre-empted calls, on set figures, so that this machine's load does not matter. */
#include "support/analyzer.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)
#define DGETRI FIRST_FREE_FUNCTION

struct figures {
	int order; /* of the inverses */
	int calls;
	int slow_call; /* counting from 0; the others take 90 us */
	unsigned slow_ms;
	unsigned wait_ms;
	bool start_the_library;
};

static void save_inverses(struct builder *trace, uint64_t now, struct figures figures)
{
	use_source(trace, 2);
	for (int i = 0; i < figures.calls; i++) {
		uint64_t ns = i == figures.slow_call ? figures.slow_ms * MS : 90 * US;

		leaf(trace, now, now + ns, DGETRI, INTEGERS(figures.order));
		now += ns;
	}
}

/* Line 1 solves for 10 ms, and line 2 inverts. */
static void save(struct figures figures)
{
	struct builder *trace = new_trace(1);

	trace->header.flags |= TRACE_HAS_CPU_TIME | TRACE_HAS_CPU_WAIT;
	trace->header.cpu_ns = 20 * MS;
	trace->header.cpu_wait_ns = figures.wait_ms * MS;
	define_module(trace, 2, "/opt/other/liblapack.so");
	define_function(trace, DGETRI, "dgetri", figures.start_the_library ? 2 : SAMPLE_LIBRARY,
			FIELDS({"n", FIELD_SIGNED}));
	define_source_file(trace, 1, SOURCE_PYTHON, "/gone/fit.py", 0, 0);
	define_source(trace, 1, 1, 1, "fit");
	define_source(trace, 2, 1, 2, "fit");
	start_thread(trace, 1);
	use_source(trace, 1);
	leaf(trace, 0, 10 * MS, DGESV, INTEGERS(700, 1));
	save_inverses(trace, 10 * MS, figures);
	save_trace(trace, "trace.bin", (20 + figures.slow_ms) * MS);
}

static void assert_outlier(double total_ns)
{
	const cJSON *report = analyze_json("report", "trace.bin");
	const char *second = formatted(
		"[{'name':'dgesv'},{'name':'dgetri','total_ns':%.0f,'outlier_ns':28e6}]", total_ns);

	assert_json(json_at(analyze_json("shapes", "trace.bin"), "shapes"), second);
	assert_json(json_at(report, "bench"), second);
	assert_json(
		json_at(report, "lines"),
		formatted("[{'line':1},{'line':2,'traced_ns':%.0f,'outlier_ns':28e6}]", total_ns));
	assert_unknown(report, "bench.0.outlier_ns");
	assert_contains(output_of("trace.bin"), "outlier: 28.0ms of this was probably a wait");
	assert_contains(output_of("trace.bin"), " outlier=28.0ms");
	assert_contains(output_of("shapes", "trace.bin"), "(outlier: 28.0ms)");
}

Test(outliers, one_slow_call_among_many)
{
	save((struct figures){3, .calls = 11, .slow_call = 4, .slow_ms = 28, .wait_ms = 28});
	assert_outlier(28.9e6);
}

Test(outliers, a_single_call_that_is_absurd_for_its_size)
{
	save((struct figures){3, .calls = 1, .slow_ms = 28, .wait_ms = 28});
	assert_outlier(28e6);
}

Test(outliers, a_call_that_was_really_long_still_leads)
{
	const struct figures cases[] = {
		/* Large; never kept waiting; too long for a scheduler; and two kinds of set-up. */
		{500, .calls = 1, .slow_ms = 28, .wait_ms = 28},
		{3, .calls = 11, .slow_call = 4, .slow_ms = 28, .wait_ms = 1},
		{3, .calls = 11, .slow_call = 4, .slow_ms = 900, .wait_ms = 900},
		{3, .calls = 11, .slow_ms = 28, .wait_ms = 28},
		{3, .calls = 1, .slow_ms = 28, .wait_ms = 28, .start_the_library = true},
	};

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		save(cases[i]);
		const cJSON *report = analyze_json("report", "trace.bin");

		cr_assert_str_eq(json_string(report, "bench.0.name"), "dgetri", "case %zu", i);
		assert_number(report, "lines.0.line", 2);
		assert_lacks(output_of("trace.bin"), "outlier");
	}
}
