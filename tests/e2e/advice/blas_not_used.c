/* Real programs whose products never reach a BLAS. */
#include "sampling/sampling_support.h"

#include <sched.h>
#include <string.h>

static cJSON *findings_of_run(void)
{
	cJSON *found = cJSON_CreateArray();
	const cJSON *each;

	cJSON_ArrayForEach(each, json_at(report_of_run(), "findings"))
		if (strcmp(json_string(each, "kind"), "blas-not-used") == 0)
			cJSON_AddItemToArray(found, cJSON_Duplicate(each, true));
	return found;
}

/* Gives the finding for the integer product. The script's other four lines must get none. */
static const cJSON *check_python(const char *const *launcher, const char *python)
{
	run_ok(COMMAND(.argv = EXTENDED(launcher, RUN, python,
					script_path("advice", "own_loops.py")),
		       .env = LIST("OPENBLAS_NUM_THREADS=1")));
	const cJSON *found = findings_of_run();

	cr_assert_eq(cJSON_GetArraySize(found), 2, "%s", cJSON_Print(found));
	bool is_swapped = json_number(found, "0.source.line") == 22;
	const cJSON *integers = cJSON_GetArrayItem(found, is_swapped);
	const cJSON *einsum = cJSON_GetArrayItem(found, !is_swapped);

	assert_number(integers, "source.line", 20);
	assert_contains(json_string(integers, "fix"), ".astype(np.float64)");
	assert_number(einsum, "source.line", 22);
	assert_contains(json_string(einsum, "fix"), "optimize=True");
	return integers;
}

Test(blas_not_used, python_lines_without_perf)
{
	check_python(confined("refuse-perf"), debian_python());
}

Test(blas_not_used, symbols_name_the_type_of_the_arrays)
{
	require_perf_events();
	assert_contains(json_string(check_python(NULL, require_cached("venv/bin/python", "extra")),
				    "message"),
			"its arrays hold integers");
}

static void check_tiny_products(const char *const *launcher)
{
	write_text("tiny.py", "import numpy as np\n"
			      "a = np.ones((3, 3), int)\n"
			      "for _ in range(200000):\n"
			      "    a @ a\n");
	run_ok(COMMAND(.argv = EXTENDED(launcher, RUN, debian_python(), "tiny.py"),
		       .env = LIST("OPENBLAS_NUM_THREADS=1")));
	cr_assert_eq(cJSON_GetArraySize(findings_of_run()), 0);
}

static const char *const *on_one_core(void)
{
	return EXTENDED(confined("refuse-perf"), "taskset", "-c", formatted("%d", sched_getcpu()));
}

/* On one core the script stands still whenever the sampler looks at it. */
Test(blas_not_used, tiny_products_on_the_samplers_core_get_none)
{
	check_tiny_products(on_one_core());
}

/* If other work holds the core, the script does not run while the sampler naps either. */
Test(blas_not_used, tiny_products_on_a_crowded_core_get_none)
{
	check_tiny_products(EXTENDED(on_one_core(), "sh", "-c",
				     formatted("%s rivals rivals rivals & \"$@\" && wait", BUSY),
				     "sh"));
}

static cJSON *findings_of_r(const char *first_element, const char *product)
{
	run_ok(COMMAND(.argv = LIST(
			       RUN, RSCRIPT, "-e",
			       formatted("a <- matrix(1, 400, 400); a[1] <- %s; end <- "
					 "proc.time()[1] + 0.3; while (proc.time()[1] < end) %s",
					 first_element, product)),
		       .env = openblas_backend().env));
	return findings_of_run();
}

#ifdef __x86_64__
/* Before each product R also searches for NaN, in code that lies beside its own loops. */
Test(blas_not_used, one_na_in_r)
{
	require_perf_events();
	const cJSON *found = findings_of_r("NA", "a %*% a");

	cr_assert_eq(cJSON_GetArraySize(found), 1);
	assert_contains(json_string(found, "0.fix"), "options(matprod");
	cr_assert_eq(cJSON_GetArraySize(findings_of_r("2", "a %*% a[, 1]")), 0);
}

Test(blas_not_used, gfortrans_matmul)
{
	require_perf_events();
	run_ok(COMMAND(.argv = LIST(require_command("gfortran", "gfortran"), "-o", "matmul",
				    script_path("advice", "matmul.f90"))));
	run_ok(COMMAND(.argv = LIST(RUN, "./matmul")));
	assert_contains(json_string(findings_of_run(), "0.fix"), "-fexternal-blas");
}

static const cJSON *findings_of_torch(const char *type)
{
	run_ok(COMMAND(.argv = LIST(RUN, require_cached("mkl/bin/python", "extra"),
				    script_path("advice", "torch_layer.py"), type)));
	return findings_of_run();
}

Test(blas_not_used, half_precision_in_pytorch)
{
	require_perf_events();
	const cJSON *found = findings_of_torch("bfloat16");

	cr_assert_eq(cJSON_GetArraySize(found), 1);
	assert_contains(json_string(found, "0.fix"), ".float()");
	cr_assert_eq(cJSON_GetArraySize(findings_of_torch("float32")), 0);
}

static int findings_in_dispatch(const char *loop)
{
	run_ok(COMMAND(.argv = LIST(RUN, program_path("libgfortran-dispatch"), loop)));
	return cJSON_GetArraySize(findings_of_run());
}

/* The real library shows only the loop for this machine's processor. */
Test(blas_not_used, each_loop_that_matmul_may_choose)
{
	require_perf_events();
	cr_assert_eq(findings_in_dispatch("first"), 1);
	cr_assert_eq(findings_in_dispatch("second"), 1);
	cr_assert_eq(findings_in_dispatch("neighbour"), 0);
}
#endif
