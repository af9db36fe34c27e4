/* The advice on a program's use of its matrices. The reference libraries are slow enough that a
 * short run pays for hashing them. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <string.h>

static cJSON *advice_on(const char *input)
{
	cJSON *all = parse_json(output_of("check", "--format", "json", input));
	cJSON *advice = cJSON_CreateArray();
	cJSON *finding;

	cJSON_ArrayForEach(finding, json_at(all, "findings"))
		if (strstr("repeated-factorization explicit-inverse matrix-vector-loop",
			   json_string(finding, "kind")))
			cJSON_AddItemToArray(advice, cJSON_Duplicate(finding, true));
	return advice;
}

static cJSON *advice_for(const char *words)
{
	run_ok(COMMAND(.argv = steps("choices", words), .env = reference_backend().env,
		       .traced = true));
	return advice_on("trace.bin");
}

static const cJSON *assert_only(const cJSON *advice, const char *kind, const char *name,
				const char *fix)
{
	cr_assert_eq(cJSON_GetArraySize(advice), 1, "%s", cJSON_Print(advice));
	assert_json(json_at(advice, "0"), formatted("{'kind': '%s', 'name': '%s'}", kind, name));
	cr_assert(strstr(json_string(advice, "0.fix"), fix), "%s", cJSON_Print(advice));
	cr_assert(strstr(json_string(advice, "0.source.file"), "choices.c"));
	return json_at(advice, "0");
}

static void assert_none(const char *words)
{
	const cJSON *advice = advice_for(words);

	cr_assert_eq(cJSON_GetArraySize(advice), 0, "%s: %s", words, cJSON_Print(advice));
}

Test(matrices, a_repeated_solve_costs_nearly_all_of_its_time)
{
	const cJSON *finding =
		assert_only(advice_for("same"), "repeated-factorization", "dgesv", "getrs");
	const cJSON *profile = parse_json(output_of("profile", "--format", "json", "trace.bin"));
	double total_ns = json_number(only_named(json_at(profile, "profile"), "dgesv"), "total_ns");

	cr_assert(strstr(json_string(finding, "message"), "200x200"));
	cr_assert(strstr(json_string(finding, "message"), "of 60 calls"));
	cr_assert_gt(json_number(finding, "cost_ns"), 0.85 * total_ns);
	cr_assert_lt(json_number(finding, "cost_ns"), total_ns);
}

Test(matrices, are_read_in_a_sandbox_that_kills_for_process_vm_readv)
{
	struct outcome outcome = run(COMMAND(.argv = LIST(program_path("confined"), "kill-reading",
							  program_path("choices"), "same"),
					     .env = reference_backend().env, .traced = true));

	if (outcome.status == 77)
		skip_as_expected(KERNEL_LIMIT, "this kernel has no seccomp filters");
	cr_assert_eq(outcome.status, 0);
	assert_only(advice_on("trace.bin"), "repeated-factorization", "dgesv", "getrs");
}

Test(matrices, a_matrix_that_changed_in_one_bit_is_not_the_same)
{
	assert_none("different");
	assert_none("one_element=1");
	assert_none("one_element=39998");
}

Test(matrices, alternating_small_and_complex_matrices_are_found)
{
	assert_only(advice_for("alternating"), "repeated-factorization", "dgesv", "getrs");
	assert_only(advice_for("small"), "repeated-factorization", "LAPACKE_dgesv_work", "getrs");
	assert_only(advice_for("complex_qr"), "repeated-factorization", "LAPACKE_cgeqrf", "keep");
}

Test(matrices, only_the_elements_that_the_call_reads_count)
{
	assert_only(advice_for("triangle=lower"), "repeated-factorization", "LAPACKE_dpotrf",
		    "potrs");
	assert_none("triangle=upper");
}

Test(matrices, an_inverse_gets_advice_if_it_is_multiplied_a_few_times)
{
	assert_only(advice_for("inverse=1"), "explicit-inverse", "LAPACKE_dgetri", "right side");
	assert_none("inverse=0");
	assert_none("inverse=100");
}

Test(matrices, a_solve_makes_an_inverse_only_for_the_identity)
{
	assert_only(advice_for("square_solve=0"), "explicit-inverse", "dgesv", "right side");
	assert_none("square_solve=2");
}

Test(matrices, only_independent_products_with_one_matrix_can_be_joined)
{
	assert_only(advice_for("independent"), "matrix-vector-loop", "cblas_dgemv", "gemm");
	assert_none("changing_matrix");
	assert_none("recurrence=1");
	assert_none("recurrence=3");
	assert_none("power_iteration");
}

Test(matrices, unreadable_operands_do_no_harm)
{
	expect_output(
		COMMAND(.argv = steps("choices", "unreadable"), .env = reference_backend().env),
		"1\n");
}

Test(matrices, the_advice_outlives_a_kill_a_summary_and_reducing)
{
	run(COMMAND(.argv = LIST("sh", "-c", "DIAGTRACE_MODE=summary exec $0 same killed",
				 steps("choices", "same")[0]),
		    .env = reference_backend().env, .traced = true));
	run_ok(COMMAND(.argv = LIST("mv", "trace.bin", "summary.bin")));
	analyze("reduce", "-o", "reduced.bin", "summary.bin");
	const cJSON *before = advice_on("summary.bin");
	const cJSON *after = advice_on("reduced.bin");

	assert_only(before, "repeated-factorization", "dgesv", "getrs");
	assert_only(after, "repeated-factorization", "dgesv", "getrs");
	/* Only the counts must agree, since the cost is an estimate. */
	const char *message = json_string(before, "0.message");

	assert_contains(json_string(after, "0.message"),
			formatted("%.*s", (int)(strstr(message, "which cost") - message), message));
	assert_contains(json_string(after, "0.message"), strchr(message, ';'));
}

Test(matrices, processes_with_one_cause_share_a_finding)
{
	run_ok(COMMAND(.argv = LIST("sh", "-c", "$0 same & $0 same; wait",
				    steps("choices", "same")[0]),
		       .env = reference_backend().env, .traced = true));
	assert_number(assert_only(advice_on("."), "repeated-factorization", "dgesv", "getrs"),
		      "count", 2);
}

Test(matrices, python_gets_advice_on_its_own_lines_in_its_own_words)
{
	const char *script = script_path("matrices", "choices.py");

	run_ok(COMMAND(.argv = LIST(debian_python(), script), .env = reference_backend().env,
		       .traced = true));
	const cJSON *advice = advice_on("trace.bin");
	const cJSON *finding;
	static const char *const expected[][2] = {
		[11] = {"matrix-vector-loop", "X @ A.T"},
		[14] = {"repeated-factorization", "scipy.linalg.lu_factor"},
		[16] = {"explicit-inverse", "numpy.linalg.solve"},
		[18] = {"explicit-inverse", "numpy.linalg.solve"},
	};

	cr_assert_eq(cJSON_GetArraySize(advice), 4, "%s", cJSON_Print(advice));
	cJSON_ArrayForEach(finding, advice) {
		size_t line = (size_t)json_number(finding, "source.line");

		cr_assert(line <= 18 && expected[line][0], "line %zu", line);
		assert_string(finding, "kind", expected[line][0]);
		cr_assert(strstr(json_string(finding, "fix"), expected[line][1]));
	}
}
