/* NumPy and SciPy from Debian, PyPI and conda-forge, and PyTorch. */
#include "support/installed.h"

struct serving_files {
	const char *numpy_blas;
	const char *numpy_lapack;
	const char *scipy_blas;
	const char *scipy_lapack;
};

/* Without MKL_CBWR, the last bits of a result may depend on where an array was allocated. */
#define MKL_ENV LIST("MKL_NUM_THREADS=1", "MKL_CBWR=COMPATIBLE")

static cJSON *check_linalg(const char *python, const char *const *env, struct serving_files files)
{
	struct outcome outcome = run_both(
		COMMAND(.argv = LIST(python, script_path("real", "linalg.py")), .env = env));

	cr_assert(outcome.status == 0, "%s", outcome.err);
	assert_contains(outcome.out, "dot 91.0\n");

	cJSON *calls = read_own_calls("trace.bin");

	/* The first is NumPy's check of its BLAS on import. */
	assert_calls(
		calls, formatted("cblas_sdot @%s n=2 .result=2", files.numpy_blas),
		formatted("cblas_ddot @%s n=7 incx=1 incy=1 .result=91", files.numpy_blas),
		formatted(
			"cblas_dgemm @%s transa=N transb=N m=6 n=5 k=4 alpha=1 lda=4 ldb=5 beta=0 "
			"ldc=5",
			files.numpy_blas),
		formatted("dcopy @%s n=9 x11", files.numpy_blas),
		formatted("dgesv @%s n=9 nrhs=2 lda=9 ldb=9 info=0", files.numpy_lapack),
		formatted("dcopy @%s n=9 x2", files.numpy_blas),
		formatted("dgemm @%s transa=N transb=T m=3 n=10 k=8 alpha=2.5 lda=3 ldb=10 beta=0 "
			  "ldc=3",
			  files.scipy_blas),
		formatted("*zdotc* @%s n=3 incx=1 incy=1", files.scipy_blas),
		formatted("dgetrf @%s m=12 n=11 lda=12 info=0", files.scipy_lapack),
		formatted("dpotrf @%s uplo=L n=4 lda=4 info=3", files.scipy_lapack),
		formatted("dsyevr @%s n=13 lwork=-1 info=0", files.scipy_lapack),
		formatted("dsyevr @%s jobz=V range=A uplo=L n=13 m=13 info=0", files.scipy_lapack));
	return calls;
}

static void check_debian_linalg(struct backend backend)
{
	check_linalg(
		debian_python(), backend.env,
		(struct serving_files){backend.blas, backend.lapack, backend.blas, backend.lapack});
}

Test(real_python, debian_scipy_on_reference_blas)
{
	check_debian_linalg(reference_backend());
}

Test(real_python, debian_scipy_on_openblas)
{
	check_debian_linalg(openblas_backend());
}

Test(real_python, debian_scipy_on_blis)
{
	check_debian_linalg(blis_backend());
}

/* Each wheel brings an OpenBLAS of its own with renamed symbols, and NumPy's has wide integers. */
Test(real_python, pypi_wheels_on_their_two_openblas_copies)
{
	const char *numpy = "numpy.libs/libscipy_openblas64_";
	const char *scipy = "scipy.libs/libscipy_openblas";
	cJSON *calls = check_linalg(require_cached("venv/bin/python", "test"),
				    LIST("OPENBLAS_NUM_THREADS=1"),
				    (struct serving_files){numpy, numpy, scipy, scipy});

	assert_count(calls, "cblas_dgemm .symbol=scipy_cblas_dgemm64_", 1);
	assert_count(calls, "dgesv .symbol=scipy_dgesv_64_", 1);
	assert_count(calls, "dgemm .symbol=scipy_dgemm_", 1);
}

Test(real_python, conda_scipy_on_mkl)
{
	const char *mkl = "mkl/lib/libmkl_";

	check_linalg(require_cached("mkl/bin/python", "extra"), MKL_ENV,
		     (struct serving_files){mkl, mkl, mkl, mkl});
}

Test(real_python, torch_on_mkl)
{
	struct outcome outcome =
		run_both(COMMAND(.argv = LIST(require_cached("mkl/bin/python", "extra"),
					      script_path("real", "torch_linalg.py")),
				 .env = MKL_ENV, .timeout_s = 180));

	cr_assert(outcome.status == 0, "%s", outcome.err);
	/* A row-major product reaches a Fortran BLAS with its operands exchanged. */
	assert_calls(read_own_calls("trace.bin"), "cblas_sdot @libmkl_ n=2 .result=2",
		     "sgemm @libmkl_intel_lp64 transa=N transb=N m=50 n=60 k=40 alpha=1 beta=0",
		     "dgetrf @libmkl_intel_lp64 m=12 n=11 lda=12 info=0",
		     "spotrf @libmkl_intel_lp64 uplo=L n=4 info=3");
}

/* The expected calls are the blocked algorithm of dgetrf.f, with ilaenv's block size of 64. */
Test(real_python, reference_dgesv_shows_dgetrf_and_dgemm_beneath_it)
{
	run_both(COMMAND(.argv = LIST(debian_python(), script_path("real", "solve.py")),
			 .env = reference_backend().env));

	cJSON *calls = parse_json_lines(
		run_analyzer_for_json(LIST("calls", "--levels", "3", "trace.bin")));

	assert_calls(
		calls, "cblas_sdot n=2", "  sdot n=2", "dcopy n=130 x131",
		"dgesv @lapack/liblapack.so.3 n=130 nrhs=1 info=0",
		"  dgetrf @lapack/liblapack.so.3 m=130 n=130 info=0", "    dgetrf2 m=130 n=64",
		"    dlaswp n=0", "    dlaswp n=66", "    dtrsm side=L uplo=L diag=U m=64 n=66",
		"    dgemm @blas/libblas.so.3 m=66 n=66 k=64 alpha=-1 beta=1",
		"    dgetrf2 m=66 n=64", "    dlaswp n=64", "    dlaswp n=2",
		"    dtrsm side=L uplo=L diag=U m=64 n=2",
		"    dgemm @blas/libblas.so.3 m=2 n=2 k=64 alpha=-1 beta=1", "    dgetrf2 m=2 n=2",
		"    dlaswp n=128", "  dgetrs trans=N n=130 nrhs=1", "    dlaswp n=1",
		"    dtrsm uplo=L m=130 n=1", "    dtrsm uplo=U m=130 n=1", "dcopy n=130");
}

static int only_pid(const cJSON *calls, const char *pattern, size_t count)
{
	int pid = (int)json_number(select_calls(calls, pattern), "0.pid");

	assert_count(calls, pattern, count);
	assert_count(calls, formatted("%s .pid=%d", pattern, pid), count);
	return pid;
}

static void check_workers(const char *start_method)
{
	struct backend backend = openblas_backend();
	struct outcome outcome =
		run_both(COMMAND(.argv = LIST(debian_python(), script_path("real", "workers.py"),
					      start_method),
				 .env = backend.env));

	cr_assert_str_eq(outcome.out, "100.0\n[0, 0]\n24000.0\n147.0\n");

	cJSON *calls = read_calls(".");
	int first_worker = only_pid(calls, "cblas_ddot n=30 .result=30", 1000);
	int second_worker = only_pid(calls, "cblas_ddot n=31 .result=31", 2000);

	cr_assert_eq(only_pid(calls, "cblas_ddot n=20", 5), outcome.pid);
	cr_assert_eq(only_pid(calls, "cblas_ddot n=21", 7), outcome.pid);
	cr_assert(first_worker != second_worker && first_worker != outcome.pid &&
		  second_worker != outcome.pid);
	assert_count(calls, "cblas_ddot n=40", 12 * 50);
	assert_count(calls, formatted("cblas_ddot @%s", backend.blas), 5 + 7 + 3000 + 12 * 50);
	assert_calls(read_calls("trace.bin"), "cblas_sdot n=2", "cblas_ddot n=20 x5",
		     "cblas_ddot n=21 x7");
}

Test(real_python, forked_workers_are_counted_exactly)
{
	check_workers("fork");
}

Test(real_python, spawned_workers_are_counted_exactly)
{
	check_workers("spawn");
}
