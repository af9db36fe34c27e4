/* The real sparse libraries. The grid of 20 by 20 has 760 edges, so its graph has 1,520 entries and
 * its Laplacian 1,920. */
#include <stdlib.h>
#include <string.h>

#include "../scalapack/scalapack_support.h"
#include "support/subjects.h"

#define LAPLACIAN " rows=400 cols=400 nnz=1920"
#define GRAPH " rows=400 cols=400 nnz=1520"

/* Fails unless it prints the same traced and untraced. */
static const char *trace_same(const char *const *argv)
{
	const char *const *env = openblas_backend().env;
	const char *untraced = run_ok(COMMAND(.argv = argv, .env = env)).out;
	struct outcome traced = run_ok(COMMAND(.argv = argv, .env = env, .traced = true));

	cr_assert_str_eq(traced.out, untraced);
	assert_lacks(traced.err, "diagtrace");
	return traced.out;
}

static size_t number_after(const char *text, const char *label)
{
	return strtoul(rest_of_line(text, label), NULL, 10);
}

static void assert_handles(int count)
{
	const char *trees = analyze("profile", "--by", "handle", "--all", ".").out;
	int found = 0;

	for (const char *at = trees; (at = strstr(at, "handle 0x")); at++)
		found++;
	cr_assert_eq(found, count, "%s", trees);
}

static void assert_suitesparse(const char *program, const char *cholmod, const char *umfpack)
{
	leave_out_of_quick_tier();
	size_t supernodes = number_after(trace_same(LIST(program_path(program))), "supernodes=");
	const char *analyse = formatted("%s_analyze phase=analyse" LAPLACIAN, cholmod);
	const char *factor = formatted("%s_factorize phase=factor" LAPLACIAN, cholmod);
	const char *solve = formatted("%s_solve phase=solve rows=400 nrhs=3", cholmod);

	assert_calls(
		read_own_calls("trace.bin"), analyse, factor, solve, analyse, factor, solve,
		formatted("%s_symbolic phase=analyse" LAPLACIAN, umfpack),
		formatted("%s_numeric phase=factor" LAPLACIAN, umfpack),
		formatted("%s_solve phase=solve" LAPLACIAN, umfpack),
		formatted("%s_symbolic nnz=null .result=UMFPACK_ERROR_n_nonpositive", umfpack));
	assert_count(read_calls("trace.bin"), "METIS_NodeND phase=order" GRAPH, 2);

	const cJSON *top = json_at(analyze_json("profile", "."), "profile");
	const cJSON *inside =
		json_at(only_named(top, formatted("%s_factorize", cholmod)), "children");

	cr_assert_eq(json_number(only_named(inside, "dpotrf"), "calls"), 2 * supernodes);
	/* Two factors, and UMFPACK's two objects. */
	assert_handles(4);
	assert_contains(analyze("check", ".").out, "UMFPACK_ERROR_n_nonpositive");
}

Test(sparse, cholmod_and_umfpack)
{
	assert_suitesparse("suitesparse", "cholmod", "umfpack_di");
}

Test(sparse, cholmod_and_umfpack_with_64_bit_indices)
{
	assert_suitesparse("suitesparse64", "cholmod_l", "umfpack_dl");
}

Test(sparse, superlu_and_its_singular_matrix)
{
	leave_out_of_quick_tier();
	size_t pivot = number_after(trace_same(LIST(program_path("superlu"))), "pivot=");
	const cJSON *calls = read_calls("trace.bin");

	assert_calls(read_own_calls("trace.bin"),
		     "dgssvx phase=factor_solve nrhs=1 info=0" LAPLACIAN,
		     formatted("dgssv info=%zu" LAPLACIAN, pivot));
	assert_count(calls, "dgstrf phase=factor" LAPLACIAN, 2);
	assert_count(calls, "dgstrs phase=solve rows=400 nrhs=1", 1);
	assert_contains(analyze("check", ".").out, formatted("singular, since pivot %zu", pivot));
}

Test(sparse, arpack_counts_each_step_once)
{
	leave_out_of_quick_tier();
	const char *out = trace_same(LIST(program_path("arpack")));

	assert_contains(out, "largest=100.000000");
	assert_calls(read_own_calls("trace.bin"),
		     formatted("dsaupd_c rows=100 nev=3 which=LA phase=iterate info=0 x%zu",
			       number_after(out, "steps=")),
		     "dseupd_c rows=100 cols=100 phase=extract info=0");
	assert_count(read_calls("trace.bin"), "dsaupd", 0);
	assert_handles(1);
}

/* Octave calls the Fortran entries, with their hidden lengths. */
Test(sparse, octave_reaches_arpack_umfpack_and_cholmod)
{
	const char *script =
		"a = spdiags([-1 2 -1] .* ones(300, 1), [-2 0 2], 300, 300);"
		"b = a; b(1, 300) = 1; options.v0 = (1:300)';"
		"printf('%.9f\\n', eigs(a, 1, 'lm', options), eigs(b, 1, 'lm', options),"
		"sum(a \\ options.v0), sum(b \\ options.v0), nnz(chol(a)))";

	trace_same(LIST(OCTAVE, "--eval", script));

	const cJSON *calls = read_calls("trace.bin");

	assert_count(calls, "dseupd rows=300 bmat=I which=LM", 1);
	assert_count(calls, "dneupd rows=300 bmat=I which=LM", 1);
	assert_count(calls, "umfpack_dl_numeric rows=300 nnz=897", 1);
	cr_assert_gt(count_calls(calls, "cholmod_l_factorize rows=300 nnz=896"), 0);
}

Test(sparse, metis_orders_and_partitions)
{
	leave_out_of_quick_tier();
	trace_same(LIST(program_path("metis")));
	assert_calls(read_calls("trace.bin"), "METIS_NodeND phase=order" GRAPH,
		     "METIS_PartGraphKway phase=partition nparts=4" GRAPH);
}

static void assert_mumps_from_c(const char *program)
{
	assert_contains(trace_same(LIST(ON_RANKS(1), program_path(program))), "x=1.7556");
	assert_calls(select_calls(read_calls("."), "?mumps*"),
		     formatted("%s_c job=-1 phase=start rows=null", program),
		     "*_c phase=analyse" LAPLACIAN, "*_c phase=factor" LAPLACIAN,
		     "*_c phase=solve" LAPLACIAN, "*_c phase=finish");
}

Test(sparse, mumps_from_c_counts_each_call_once)
{
	assert_mumps_from_c("dmumps");
}

Test(sparse, mumps_from_c_in_single_precision)
{
	assert_mumps_from_c("smumps");
}

Test(sparse, mumps_from_fortran_on_two_ranks)
{
	const char *tester = require_system_file("../mumps/dsimpletest", "mumps-test");

	write_text("input", "3\n4\n1 1 2.0\n2 2 4.0\n3 3 8.0\n1 3 1.0\n3.0\n8.0\n8.0\n");
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST(ON_RANKS(2), "sh", "-c", "exec \"$0\" <input", tester),
			       .env = openblas_backend().env, .traced = true));

	assert_contains(rest_of_line(outcome.out, "Solution is"), " 2.00000");
	assert_calls(select_calls(read_calls("trace.r0.bin"), "dmumps*"), "dmumps phase=start",
		     "dmumps job=6 phase=analyse_factor_solve rows=3 cols=3 nnz=4",
		     "dmumps phase=finish");
	/* Only the host is given the matrix. */
	assert_count(read_calls("trace.r1.bin"), "dmumps job=6 rows=null nnz=null", 1);
}

static void assert_pardiso(const char *function, const char *bits)
{
	const char *out = trace_same(LIST("env", "MKL_THREADING_LAYER=sequential", debian_python(),
					  script_path("sparse", "pardiso.py"),
					  MKL_FILE("libmkl_rt.so"), function, bits));

	cr_assert_str_eq(out, "x=25.000000 error=0\nx=25.500000 error=0\n");
	assert_calls(select_calls(read_calls("trace.bin"), "pardiso*"),
		     "pardiso job=11 phase=analyse rows=50 cols=50 nnz=148 error=0",
		     "pardiso phase=factor nnz=148", "pardiso phase=solve nnz=148 nrhs=1",
		     "pardiso phase=finish", "pardiso phase=analyse rows=51 nnz=151",
		     "pardiso phase=factor nnz=151", "pardiso phase=solve nnz=151",
		     "pardiso phase=finish");
	assert_handles(2);
}

Test(sparse, pardiso_phase_by_phase)
{
	assert_pardiso("pardiso", "32");
}

Test(sparse, pardiso_with_64_bit_integers)
{
	assert_pardiso("pardiso_64", "64");
}

Test(sparse, petsc_agrees_with_its_own_log)
{
	const char *library = require_system_file("libpetsc_real.so.3.18", "libpetsc-real3.18");
	const char *log =
		run_ok(COMMAND(.argv = LIST(ON_RANKS(1), "env",
					    "PETSC_OPTIONS=-ksp_type cg -pc_type jacobi -log_view",
					    debian_python(), script_path("sparse", "petsc.py"),
					    library),
			       .env = LIST("DIAGTRACE_DETAIL=all"), .traced = true))
			.out;
	const cJSON *calls = read_calls(".");

	assert_count(calls, "KSPSolve phase=solve rows=50 cols=50 nnz=148 .result=0", 1);
	cr_assert_gt(number_after(log, "\nMatMult "), 20);
	assert_count(calls, "MatMult phase=multiply rows=50 cols=50 nnz=148",
		     number_after(log, "\nMatMult "));
	assert_count(calls, "PCApply phase=precondition rows=50", number_after(log, "\nPCApply "));
}

Test(sparse, the_report_has_plain_words_and_repeats_only_blas)
{
	leave_out_of_quick_tier();
	trace_same(LIST(program_path("superlu")));

	const char *report = analyze("report", "--all", ".").out;

	assert_contains(report, "sparse solvers, 2 calls");
	assert_contains(report, "factor_solve 400x400, 1920 nonzeros");

	const char *lines = analyze("bench", ".").out;

	assert_contains(lines, "diag-bench dtrsv");
	assert_lacks(lines, "dgs");
}
