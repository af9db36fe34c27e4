/* DIAGTRACE_CAPTURE: what is saved, and that the program does not notice. */
#include "support/programs/seccomp.h"
#include "support/replays.h"
#include "support/subjects.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static struct outcome capture(const char *name, const char *setting)
{
	return capture_case(name, setting, reference_backend());
}

static struct outcome capture_after(void (*prepare)(void), const char *name, const char *setting)
{
	return run_both_with_messages(
		COMMAND(.argv = LIST(program_path("captured"), name),
			.env = EXTENDED(reference_backend().env, "DIAGTRACE_LEVELS=1",
					formatted("DIAGTRACE_CAPTURE=%s", setting)),
			.prepare = prepare));
}

Test(capture, saves_nothing_unless_asked)
{
	run_both(COMMAND(.argv = LIST(program_path("captured"), "choleskys")));
	cr_assert_str_eq(list_folder("."), "trace.bin");
}

Test(capture, numbers_calls_as_the_trace_shows_them)
{
	cr_assert_str_empty(capture("svds", "dgesdd@1, DGES?D@4").err);
	cr_assert_str_eq(list_folder("."), "trace.bin trace.dgesdd.2.npz trace.dgesdd.4.npz");
	cJSON *calls = read_own_calls("trace.bin");
	cr_assert(json_find(calls, "0.query") && !json_find(calls, "0.data"));
	cr_assert_str_eq(json_string(calls, "1.data"), scratch_path("trace.dgesdd.2.npz"));
	cr_assert_null(json_find(calls, "2.data"));
	cr_assert_str_eq(json_string(calls, "3.data"), scratch_path("trace.dgesdd.4.npz"));
}

Test(capture, errors_keeps_only_the_outermost_failure)
{
	capture("lapacke", "errors");
	cr_assert_str_eq(list_folder("."), "trace.LAPACKE_dpotrf.1.npz trace.bin");
}

Test(capture, a_nested_choice_leaves_the_held_copy_alone)
{
	struct outcome outcome = capture("lapacke", "errors,dpotrf");
	cr_assert_str_eq(list_folder("."),
			 "trace.LAPACKE_dpotrf.1.npz trace.bin trace.dpotrf.1.npz");
	assert_replays(
		"diag-bench LAPACKE_dpotrf --data trace.LAPACKE_dpotrf.1.npz --lib " BLAS_FILE
		":" SYSTEM_LIBDIR "/lapack/liblapack.so.3",
		"LAPACKE_dpotrf", outcome.out, 0);
}

Test(capture, numpy_sees_matrices_and_scalars)
{
	capture("row-major", "cblas_zgemm");
	capture("submatrix", "dgetrf");
	cr_assert_str_eq(
		run_numpy(
			"r, c = np.load('trace.cblas_zgemm.1.npz'), np.load('trace.dgetrf.1.npz')\n"
			"print(r['a'].shape, r['a'].dtype, r['alpha'], r['transa'], r['k'])\n"
			"print(r['diagtrace_function'], r['diagtrace_alignment'][7])\n"
			"wanted = np.sin(1 + 0.37 * np.arange(34) ** 2)\n"
			"print(c['a'].shape, 'ipiv' in c, np.allclose(c['a'][:, 1], "
			"wanted[10:20]))\n"
			"print(np.allclose(r['a'][1, 0], wanted[12] + 1j * wanted[13]))"),
		"(3, 6) complex128 (0.1-2j) 111 4\ncblas_zgemm 24\n(10, 4) False True\nTrue\n");
}

Test(capture, a_crash_keeps_the_file)
{
	cr_assert_eq(capture("crash", "cblas_dscal").status, -SIGSEGV);
	cr_assert_eq(run_line(line_with_data()).status, 0);
}

Test(capture, lines_read_back_and_move_with_the_trace)
{
	capture_case("solve", "dgetrs", openblas_backend());
	make_folder("it's here");
	cr_assert_eq(run_line("mv trace.* \"it's here\"").status, 0);
	const char *lines = analyze("bench", "--levels", "1", "it's here").out;
	assert_contains(lines, "s here/trace.dgetrs.1.npz' --threads 1  # calls=1");
	write_text("lines.sh", lines);
	cr_assert_str_eq(analyze("bench", "lines.sh").out, lines);
	cr_assert_eq(run_line("diag-bench -f lines.sh --iters 1").status, 0);
}

Test(capture, notes_a_thread_count_that_the_program_set)
{
	run_ok(COMMAND(.argv = LIST(debian_python(), "-c",
				    "import ctypes, numpy as np\n"
				    "ctypes.CDLL('libopenblas.so.0').openblas_set_num_threads(3)\n"
				    "np.linalg.cholesky(np.eye(3))"),
		       .env = EXTENDED(openblas_backend().env, "DIAGTRACE_CAPTURE=dpotrf"),
		       .traced = true));
	assert_contains(line_with_data(), " --threads 3");
}

Test(capture, a_second_run_replaces_no_file)
{
	capture("solve", "dgetrs");
	capture("solve", "dgetrs");
	assert_contains(line_with_data(), "/trace.dgetrs.1-1.npz ");
	cr_assert(file_exists("trace.dgetrs.1.npz"));
}

Test(capture, a_child_counts_from_one)
{
	capture("forks", "cblas_dscal@1");
	cr_assert(file_exists("trace.cblas_dscal.1.npz"));
	only_file("trace.[0-9]*.cblas_dscal.1.npz");
}

Test(capture, stops_at_the_cap_on_files)
{
	assert_one_warning(capture("many", "cblas_dscal"), "cblas_dscal@33 are not saved");
	cr_assert_eq(count_occurrences(list_folder("."), ".npz"), 32);
}

Test(capture, survives_absurd_sizes_and_pointers)
{
	assert_one_warning(capture("absurd-sizes", "cblas_dgemv"), "at most 32 calls and 512 MiB");
	cr_assert_str_eq(list_folder("."), "trace.bin trace.cblas_dgemv.3.npz");
}

Test(capture, keeps_errno_descriptors_and_the_floating_point_state)
{
	assert_contains(capture("state", "cblas_daxpy").out, "errno=33 changed=0 leaked=0");
	cr_assert(file_exists("trace.cblas_daxpy.1.npz"));
}

static void limit_file_size(void)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){36 << 10, 36 << 10});
}

Test(capture, survives_a_limit_on_file_size)
{
	assert_contains(capture_after(limit_file_size, "svds", "dgesdd").err,
			"File too large; no more operands are saved");
	cr_assert_str_eq(list_folder("."), "trace.bin trace.dgesdd.2.npz");
	cr_assert_eq(own_calls("trace.bin", "dgesdd"), 4);
}

Test(capture, reads_through_a_pipe_in_a_sandbox)
{
	struct outcome outcome = capture_after(forbid_process_vm_readv, "submatrix", "dgetrf");
	if (outcome.status == 77)
		skip_as_expected(KERNEL_LIMIT, "this kernel has no seccomp filters");
	cr_assert_str_empty(outcome.err);
	capture("submatrix", "dgetrf");
	cr_assert_str_eq(
		run_numpy("a = np.load('trace.dgetrf.1.npz')['a']\n"
			  "print(a.any(), (a == np.load('trace.dgetrf.1-1.npz')['a']).all())"),
		"True True\n");
}

Test(capture, warns_of_a_bad_item_and_keeps_the_rest)
{
	assert_one_warning(capture("solve", "cublasDgemm,dgetrs"), "cublasDgemm matches no");
	cr_assert(file_exists("trace.dgetrs.1.npz"));
	assert_one_warning(capture("solve", "dgetrf@0"), "dgetrf needs a number from 1");
	assert_lacks(list_folder("."), "dgetrf");
}
