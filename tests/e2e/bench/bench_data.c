/* A replay with --data, and its C, give the bits that the traced program computed. */
#include "support/replays.h"

#include <string.h>

#define LIBRARIES(blas, lapack) " --lib " SYSTEM_LIBDIR "/" blas ":" SYSTEM_LIBDIR "/" lapack
#define ON_REFERENCE LIBRARIES("blas/libblas.so.3", "lapack/liblapack.so.3")
#define ON_REFERENCE_64 LIBRARIES("blas64/libblas64.so.3", "lapack64/liblapack64.so.3")
#define FIXTURE SOURCE_DIR "/tests/fixtures/v1/dgetrs.npz"

static void check_case(struct backend backend, const char *name, const char *setting,
		       const char *function, int index)
{
	struct outcome outcome = capture_case(name, setting, backend);
	cr_assert(outcome.status == 0 && !*outcome.err, "%s", outcome.err);
	assert_replays(line_with_data(), function, outcome.out, index);
}

static void check_cases(struct backend backend)
{
	check_case(backend, "svds", "dgesdd@3", "dgesdd", 1);
	assert_contains(read_file("dgesdd.c", NULL), "read_array(data_path");
	check_case(backend, "choleskys", "errors", "dpotrf", 1);
	assert_contains(read_file("dpotrf.c", NULL), "allocate(36 * sizeof *a, 24)");
	assert_lacks(read_file("dpotrf.c", NULL), "fopen");
	check_case(backend, "lapacke", "errors", "LAPACKE_dpotrf", 0);
	check_case(backend, "submatrix", "dgetrf", "dgetrf", 0);
	check_case(backend, "solve", "dgetrs", "dgetrs", 0);
	assert_lacks(read_file("dgetrs.c", NULL), "dgetrf");
	check_case(backend, "row-major", "cblas_zgemm", "cblas_zgemm", 0);
}

Test(bench_data, c_program_on_reference)
{
	check_cases(reference_backend());
}

Test(bench_data, c_program_on_openblas)
{
	check_cases(openblas_backend());
}

static void check_script(const char *python, const char *const *env, const char *name,
			 const char *setting, const char *function, int index)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = LIST(python, script_path("features", "captured.py"), name),
			       .traced = true,
			       .env = EXTENDED(env, formatted("DIAGTRACE_CAPTURE=%s", setting))));
	assert_replays(line_with_data(), function, outcome.out, index);
}

static void check_scipy(const char *python, const char *const *env)
{
	check_script(python, env, "svds", "dgesdd@3", "dgesdd", 2);
	check_script(python, env, "cholesky", "errors", "dpotrf", 0);
	cr_assert_str_eq(run_numpy("saved = np.load('trace.dpotrf.1.npz')\n"
				   "print((saved['a'] == np.load('original.npy')).all())"),
			 "True\n");
}

Test(bench_data, debian_scipy_on_reference)
{
	check_scipy(debian_python(), reference_backend().env);
}

Test(bench_data, wheels_of_both_integer_widths)
{
	const char *python = require_cached("venv/bin/python", "test");
	check_scipy(python, LIST("LD_LIBRARY_PATH"));
	check_script(python, LIST("LD_LIBRARY_PATH"), "product", "cblas_dgemm", "cblas_dgemm", 0);
	assert_contains(read_file("cblas_dgemm.c", NULL), "scipy_cblas_dgemm64_(");
}

/* The fixture is the first release's file for this case. */
Test(bench_data, reads_format_1_and_what_numpy_makes_of_it)
{
	const char *printed = capture_case("solve", "dgetrs", reference_backend()).out;
	require_system_file("lapack64/liblapack64.so.3", "liblapack64-3");
	run_numpy("f = dict(np.load('" FIXTURE "'))\n"
		  "assert f['diagtrace_version'] == 1 and f['trans'] == 'T'\n"
		  "np.savez('plain.npz', **f)\n"
		  "np.savez_compressed('compressed.npz', **f)\n"
		  "np.savez('own.npz', a=f['a'].copy('C'), b=f['b'].copy('C'), "
		  "ipiv=f['ipiv'].tolist())");
	const char *const *lines =
		LIST("--data " FIXTURE ON_REFERENCE, "--data " FIXTURE ON_REFERENCE_64,
		     "--data plain.npz" ON_REFERENCE, "--data compressed.npz" ON_REFERENCE,
		     "--trans T --n 5 --nrhs 5 --data own.npz" ON_REFERENCE);
	for (; *lines; lines++)
		assert_replays(formatted("diag-bench dgetrs %s", *lines), "dgetrs", printed, 0);
}

static void assert_line_refused(const char *arguments, const char *message)
{
	assert_refused(run_line(formatted("diag-bench %s", arguments)), message);
}

Test(bench_data, says_what_is_wrong_with_a_file)
{
	size_t size;
	char *bytes = read_file(FIXTURE, &size);
	write_file("cut.npz", bytes, size - 30);
	char *last_array = memmem(bytes, size, "b.npy\223", 6);
	cr_assert_not_null(last_array);
	last_array[5 + 128] ^= 1;
	write_file("flipped.npz", bytes, size);
	write_text("text.npz", "hello");
	run_numpy("f = dict(np.load('" FIXTURE "'))\n"
		  "np.savez('later.npz', **{**f, 'diagtrace_version': 2})\n"
		  "np.savez('single.npz', **{**f, 'a': f['a'].astype('f4')})\n"
		  "np.savez('small.npz', **{**f, 'a': f['a'][:4]})\n"
		  "np.savez('row.npz', **{**f, 'a': f['a'].reshape(1, 25)})\n"
		  "import zipfile\n"
		  "with zipfile.ZipFile('shared.npz', 'w') as z:\n"
		  "    with z.open('a.npy', 'w') as a: np.save(a, np.zeros(9999))\n"
		  "    z.filelist *= 9\n"
		  "np.savez('lacking.npz', **{k: f[k] for k in f if k != 'ipiv'})");
	assert_line_refused("dgetrs --data none.npz", "none.npz: No such file");
	assert_line_refused("dgetrs --data text.npz", "not an .npz file");
	assert_line_refused("dgetrs --data cut.npz --emit-c", "cut short");
	assert_line_refused("dgetrs --data flipped.npz", "is damaged");
	assert_line_refused("dgetrs --data shared.npz", "it is damaged");
	assert_line_refused("dgetrs --data later.npz", "format 2");
	assert_line_refused("dgetrs --data single.npz", "its a is not of the type <f8");
	assert_line_refused("dgetrs --data small.npz", "a has 20 elements, and the call needs 25");
	assert_line_refused("dgetrs --data row.npz", "does not have the shape");
	assert_line_refused("dgetrs --data lacking.npz", "no array ipiv");
	assert_line_refused("dgetrs --n 4 --data " FIXTURE, "saved with n=5, and the line has 4");
	assert_line_refused("dgesv --data " FIXTURE, "operands of dgetrs, not of dgesv");
}

Test(bench_data, emitted_c_notices_another_file)
{
	capture_case("svds", "dgesdd@3,dgesdd@4", reference_backend());
	cr_assert_eq(run_line("mv trace.dgesdd.3.npz '*\"?\?\\'").status, 0);
	run_emitted("diag-bench dgesdd --data '*\"?\?\\'", "dgesdd");
	cr_assert_eq(run_line("./dgesdd").status, 0);
	struct outcome outcome = run_line("./dgesdd trace.dgesdd.4.npz");
	cr_assert_eq(outcome.status, 2);
	assert_contains(outcome.err, "is not the file");
}
