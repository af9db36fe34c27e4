/* The real solvers' warnings and errors, held against what each program was told. */
#include "../scalapack/scalapack_support.h"
#include "support/subjects.h"
#include "support/summaries.h"

#define FOR_EACH_WORD(word, ...) \
	for (const char *const *each_ = LIST(__VA_ARGS__), *(word); ((word) = *each_); each_++)

static const char *trace_with(const char *setting, const char *const *argv)
{
	leave_out_of_quick_tier();
	run_ok(COMMAND(.argv = LIST("sh", "-c", "rm -f trace*.bin")));
	return run_ok(COMMAND(.argv = argv, .env = EXTENDED(openblas_backend().env, setting),
			      .traced = true))
		.out;
}

#define traced_output(...) trace_with("DIAGTRACE_DETAIL=all", LIST(__VA_ARGS__))

static void assert_check(int status, const char *words)
{
	struct outcome checked = analyze("check", ".");

	assert_contains(checked.out, words);
	cr_assert_eq(checked.status, status, "%s", checked.out);
}

static void assert_no_failure(void)
{
	assert_lacks(analyze("check", ".").out, "error-status");
}

Test(sparse_failures, arpack_warns_at_its_limit_of_iterations)
{
	assert_contains(traced_output(program_path("arpack"), "1", "SM"), "info=1\n");
	assert_check(0, "warning: dsaupd_c gave info = 1: it reached its limit of iterations");
	assert_contains(traced_output(program_path("arpack"), "300", "LA"), "info=0\n");
	assert_no_failure();
	assert_contains(traced_output(program_path("arpack"), "300", "XX"), "info=-5\n");
	assert_check(1, "error: dsaupd_c failed with status -5");
}

Test(sparse_failures, umfpack_keeps_the_factors_of_a_singular_matrix)
{
	const char *out = traced_output(program_path("singular"), "umfpack");

	assert_calls(
		read_own_calls("."), "umfpack_di_symbolic",
		formatted("umfpack_di_numeric object=%s", rest_of_line(out, "singular=1 object=")),
		"umfpack_di_solve rows=30 cols=30 nnz=30");
	assert_check(0, "warning: umfpack_di_numeric gave result = UMFPACK_WARNING_singular");
}

Test(sparse_failures, cholmod_warns_of_an_indefinite_matrix)
{
	FOR_EACH_WORD(method, "simplicial", "supernodal")
	{
		cr_assert_str_eq(traced_output(program_path("singular"), method),
				 "indefinite=1 minor=7\nindefinite=0 minor=30\n");
		assert_calls(read_own_calls("."), "cholmod_analyze",
			     "cholmod_factorize minor=7 warning=CHOLMOD_NOT_POSDEF",
			     "cholmod_factorize minor=30 warning=CHOLMOD_OK");
		assert_check(0, "warning: cholmod_factorize gave warning = CHOLMOD_NOT_POSDEF");
	}
}

Test(sparse_failures, a_summary_and_a_reduced_trace_keep_a_warning)
{
	trace_with(SUMMARY, LIST(program_path("singular"), "simplicial"));
	assert_check(0, "CHOLMOD_NOT_POSDEF");
	traced_output(program_path("singular"), "simplicial");
	cr_assert_eq(analyze("reduce", "-o", "reduced", "trace.bin").status, 0);
	assert_contains(analyze("check", "reduced").out, "CHOLMOD_NOT_POSDEF");
}

Test(sparse_failures, a_null_result_is_called_null)
{
	traced_output(program_path("singular"), "no-factor");
	assert_check(1, "error: cholmod_solve failed and returned NULL");
}

Test(sparse_failures, mumps_from_c)
{
	FOR_EACH_WORD(name, "dmumps", "smumps")
	{
		assert_contains(traced_output(ON_RANKS(1), program_path(name), "singular"),
				"job2=-10\n");
		assert_check(1, formatted("error: %s_c failed with status -10", name));
	}
	assert_contains(traced_output(ON_RANKS(1), program_path("dmumps"), "stray"), "job1=1\n");
	assert_check(0, "warning: dmumps_c gave infog1 = 1");
	traced_output(ON_RANKS(1), program_path("dmumps"));
	assert_count(read_calls("."), "dmumps_c infog1=0", 5);
	assert_no_failure();
}

Test(sparse_failures, mumps_from_fortran_in_each_precision)
{
	write_text("real", "2\n2\n1 1 2.0\n2 2 0.0\n1.0\n1.0\n");
	write_text("complex", "2\n2\n1 1 (2.0,0.0)\n2 2 (0.0,0.0)\n(1.0,0.0)\n(1.0,0.0)\n");
	FOR_EACH_WORD(letter, "s", "d", "c", "z")
	{
		const char *tester = require_system_file(formatted("../mumps/%ssimpletest", letter),
							 "mumps-test");
		const char *out =
			traced_output(ON_RANKS(1), "sh", "-c", "exec \"$0\" <\"$1\"", tester,
				      *letter == 's' || *letter == 'd' ? "real" : "complex");

		assert_contains(rest_of_line(out, "INFOG(1)="), "-10");
		assert_check(1, formatted("error: %smumps failed with status -10: the matrix is",
					  letter));
	}
}

Test(sparse_failures, metis_refuses_its_options)
{
	assert_contains(traced_output(program_path("metis"), "illegal"), "refused=2");
	assert_check(1, "error: METIS_NodeND failed with status METIS_ERROR_INPUT");
	assert_check(1, "error: METIS_PartGraphKway failed with status METIS_ERROR_INPUT");
	assert_contains(traced_output(program_path("metis")), "refused=0");
	assert_no_failure();
}

Test(sparse_failures, superlus_estimate_of_memory_is_no_failure)
{
	assert_lacks(traced_output(program_path("superlu"), "query"), "info=0\n");
	assert_no_failure();
}

static const char *trace_petsc(const char *options, const char *diagonal)
{
	return trace_with(formatted("PETSC_OPTIONS=-ksp_converged_reason %s", options),
			  LIST(ON_RANKS(1), debian_python(), script_path("sparse", "petsc.py"),
			       require_system_file("libpetsc_real.so.3.18", "libpetsc-real3.18"),
			       diagonal));
}

Test(sparse_failures, petsc_warns_of_a_solve_that_diverged)
{
	assert_contains(trace_petsc("-pc_type jacobi -ksp_max_it 2", "2"), "to DIVERGED_ITS");
	assert_check(0, "warning: KSPSolve gave warning = KSP_DIVERGED_ITS");
	assert_contains(trace_petsc("-pc_type lu", "0"), "FACTOR_NUMERIC_ZEROPIVOT");
	assert_check(0, "KSP_DIVERGED_PC_FAILED");
	assert_count(read_calls("."), "MatLUFactorNumeric warning=MAT_FACTOR_NUMERIC_ZEROPIVOT", 1);
	assert_contains(trace_petsc("-pc_type lu", "2"), "to CONVERGED_");
	assert_no_failure();
}

Test(sparse_failures, petscs_other_solvers_give_their_reasons)
{
	const char *out = trace_with(
		"PETSC_OPTIONS=-snes_type nrichardson -snes_linesearch_type basic -snes_max_it 2 "
		"-ts_type beuler -ts_max_steps 1 -ts_exact_final_time stepover "
		"-ts_max_snes_failures 1 -ts_error_if_step_fails 0 -tao_type lmvm",
		LIST(ON_RANKS(1), debian_python(), script_path("sparse", "petsc_limits.py"),
		     require_system_file("libpetsc_real.so.3.18", "libpetsc-real3.18")));

	assert_contains(out, "SNES=-5\nTS=-1\nTao=-6\n");
	assert_check(0, "SNESSolve gave warning = SNES_DIVERGED_MAX_IT");
	assert_check(0, "TSSolve gave warning = TS_DIVERGED_NONLINEAR_SOLVE");
	assert_check(0, "TaoSolve gave warning = TAO_DIVERGED_LS_FAILURE");
}

Test(sparse_failures, pardiso_refuses_a_type_of_matrix)
{
	const char *out = traced_output("env", "MKL_THREADING_LAYER=sequential", debian_python(),
					script_path("sparse", "pardiso.py"),
					MKL_FILE("libmkl_rt.so"), "pardiso", "32", "99");

	assert_check(1, formatted("error: pardiso failed with status %s",
				  rest_of_line(out, "failure=")));
}
