/* R, Octave and Julia. */
#include <stdlib.h>

#include "support/installed.h"

static struct outcome run_r(struct backend backend, const char *argument, const char *expression)
{
	struct outcome outcome =
		run_both(COMMAND(.argv = LIST(RSCRIPT, argument, expression), .env = backend.env));

	cr_assert(outcome.status == 0, "%s", outcome.err);
	return outcome;
}

static void check_r(struct backend backend)
{
	assert_contains(run_r(backend, script_path("real", "linalg.R"), NULL).out, "order 3");
	assert_calls(read_own_calls("trace.bin"),
		     formatted("dgemm @%s transa=N transb=N m=6 n=5 k=4 alpha=1 lda=6 ldb=4 beta=0",
			       backend.blas),
		     formatted("dsyrk @%s uplo=U trans=T n=3 k=8 lda=8 ldc=3", backend.blas),
		     formatted("dgesv @%s n=9 nrhs=2 info=0", backend.lapack),
		     formatted("dpotrf @%s uplo=U n=4 info=3", backend.lapack));
}

Test(real_r, on_reference_blas)
{
	check_r(reference_backend());
}

Test(real_r, on_openblas)
{
	check_r(openblas_backend());
}

Test(real_r, on_blis)
{
	check_r(blis_backend());
}

Test(real_r, catches_its_xerbla_error_and_goes_on_at_the_top_level)
{
	struct outcome outcome = run_r(reference_backend(), script_path("real", "xerbla.R"), NULL);

	assert_contains(outcome.out, "'DGETRF' gave error code -1 \n120 \n");
	assert_calls(read_own_calls("trace.bin"),
		     "dgetrf @lapack/liblapack.so.3 m=-1 n=2 lda=2 .ended=unwound",
		     "dgemm @blas/libblas.so.3 m=6 n=5 k=4");
}

/* R asks dladdr where dgemm and ilaver are. */
Test(real_r, still_names_its_own_libraries)
{
	struct backend backend = blis_backend();
	struct outcome outcome =
		run_r(backend, "-e", "writeLines(c(extSoftVersion()[['BLAS']], La_library()))");

	cr_assert_str_eq(outcome.out,
			 formatted("%s\n%s\n",
				   realpath(formatted(SYSTEM_LIBDIR "/%s", backend.blas), NULL),
				   realpath(formatted(SYSTEM_LIBDIR "/%s", backend.lapack), NULL)));
}

static void check_octave(struct backend backend)
{
	struct outcome outcome = run_both(
		COMMAND(.argv = LIST(OCTAVE, script_path("real", "linalg.m")), .env = backend.env));

	cr_assert(outcome.status == 0, "%s", outcome.err);
	assert_contains(outcome.out, "chol 3\n");
	assert_calls(read_own_calls("trace.bin"),
		     formatted("dgemm @%s transa=N transb=N m=6 n=5 k=4 alpha=1 lda=6 ldb=4 beta=0",
			       backend.blas),
		     formatted("dgemm @%s transa=T transb=N m=3 n=10 k=8 lda=8 ldb=8 ldc=3",
			       backend.blas),
		     formatted("dgetrf @%s m=12 n=11 lda=12 info=0", backend.lapack),
		     formatted("dpotrf @%s uplo=U n=4 info=3", backend.lapack));
}

Test(real_octave, on_reference_blas)
{
	check_octave(reference_backend());
}

Test(real_octave, on_openblas)
{
	check_octave(openblas_backend());
}

Test(real_octave, on_blis)
{
	check_octave(blis_backend());
}

/* Julia calls libblastrampoline, which jumps to OpenBLAS. Each call must count once. */
Test(real_julia, calls_through_its_forwarder_count_once)
{
	const char *julia = require_cached("julia/bin/julia", "extra");
	struct outcome outcome = run_both(
		COMMAND(.argv = LIST(julia, "--startup-file=no", script_path("real", "linalg.jl")),
			.env = LIST("OPENBLAS_NUM_THREADS=1"), .timeout_s = 180));

	cr_assert(outcome.status == 0, "%s", outcome.err);

	cJSON *calls = read_calls("trace.bin");

	/* At start-up the forwarder probes OpenBLAS's conventions, on at most one element. */
	while (json_number(calls, "0.args.n") <= 1)
		cJSON_DeleteItemFromArray(calls, 0);
	assert_calls(select_calls(calls, "* .depth=0"),
		     "dgemm @libopenblas64_ .symbol=dgemm_64_ m=6 n=5 k=4 alpha=1 beta=0",
		     "cblas_ddot @libopenblas64_ n=7 .result=91",
		     "dgetrf @libopenblas64_ m=9 n=9 info=0",
		     "dgetrs @libopenblas64_ trans=N n=9 nrhs=2 info=0",
		     "dpotrf @libopenblas64_ uplo=U n=4 info=3");
	assert_count(calls, "dgemm", 1);
	assert_count(calls, "dgetrf", 1);
}
