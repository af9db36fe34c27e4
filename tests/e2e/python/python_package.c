/* The Python package. Most checks are in the scripts, each of which runs the case that is named. */
#include "support/installed.h"
#include "support/programs/seccomp.h"

#define PYPI_PYTHON require_cached("venv/bin/python", "test")

/* Lays the package out as pip install --target does, and gives the environment that uses it. */
static const char *const *install_in(const char *name)
{
	const char *site = scratch_path(name);
	const char *script = "mkdir -p tmp work \"$0/bin\" \"$0/lib\"; cp -r \"$1\" \"$0\";"
			     "ln -s \"$2\" \"$0/bin\"; ln -s \"$3\" \"$0/lib\"";
	run_ok(COMMAND(.argv = LIST("sh", "-ec", script, site,
				    source_path("scripts/python/diagtrace"),
				    build_path("diag-analyze"), build_path("libdiagtrace.so"))));
	return EXTENDED(NULL, formatted("PYTHONPATH=%s", site),
			formatted("TMPDIR=%s", scratch_path("tmp")),
			formatted("IPYTHONDIR=%s", scratch_path("ipython")),
			formatted("JUPYTER_RUNTIME_DIR=%s", scratch_path("jupyter")),
			"OPENBLAS_NUM_THREADS=1");
}

static struct outcome run_in_work(const char *const *argv, const char *const *env)
{
	return run(COMMAND(.argv = argv, .env = env, .folder = scratch_path("work")));
}

static void check_case_in(const char *site, const char *script, const char *name)
{
	struct outcome outcome = run_in_work(LIST(PYPI_PYTHON, script_path("python", script), name),
					     install_in(site));

	cr_assert(outcome.status == 0, "%s", outcome.err);
	cr_assert_str_eq(outcome.err, "");
	cr_assert_str_eq(outcome.out, "passed\n");
	cr_assert_str_eq(list_folder("work"), "");
	assert_lacks(list_folder("tmp"), "diagtrace");
}

#define CASE(script, name) \
	Test(python_package, name) \
	{ \
		check_case_in("site", #script ".py", #name); \
	}

CASE(blocks, each_block_has_its_own_calls)
CASE(blocks, an_exception_passes_through)
CASE(blocks, one_block_is_open_at_a_time)
CASE(blocks, lines_without_calls_have_wall_time)
CASE(blocks, a_trace_lasts_as_long_as_it_can_be_reached)
CASE(blocks, only_a_crash_in_a_block_leaves_its_trace)
CASE(blocks, regions_group_calls)
CASE(blocks, advice_does_not_rerun_the_program)
CASE(blocks, the_program_has_only_its_own_children)
CASE(blocks, an_adopted_sampler_leaves_no_zombie)
CASE(blocks, a_block_that_cannot_be_recorded_still_runs)
CASE(blocks, a_block_may_close_every_descriptor)
CASE(blocks, a_block_may_set_its_own_preloads)
CASE(blocks, a_pickled_result_outlives_the_original)
CASE(blocks, the_programs_choice_of_ptracer_stays)
#ifdef __x86_64__
CASE(blocks, a_block_displaces_an_attach)
#endif
CASE(workers, variables_of_another_run_do_not_mislead_a_worker)
CASE(workers, multiprocessing_by_each_method)
CASE(workers, joblib_reuses_its_pool)
CASE(workers, an_older_pool_is_reported)
CASE(notebook, cells_in_a_kernel)
CASE(notebook, text_in_a_terminal)

Test(python_package, a_subprocess_is_traced_from_a_path_with_a_space)
{
	check_case_in("my site", "workers.py", "a_subprocess");
}

Test(python_package, a_sampler_that_may_not_read_is_named_as_ptracer)
{
	run_ok(COMMAND(.argv = LIST(PYPI_PYTHON, script_path("python", "blocks.py"),
				    "a_sampler_that_may_not_read_is_named_as_ptracer"),
		       .env = install_in("site"), .prepare = forbid_process_vm_readv));
}

Test(python_package, the_module_runs_a_script_as_run_does)
{
	const char *const *env = install_in("site");
	write_text("work/fit.py",
		   "import sys, time, diagtrace, numpy as np\n"
		   "np.linalg.det(np.eye(31))\n"
		   "with diagtrace.trace() as t:\n"
		   "    np.linalg.det(np.eye(32))\n"
		   "    time.sleep(0.2)\n"
		   "print('sampled', [line['line'] for line in t.lines if line['wall_ns']][:1])\n"
		   "print(sys.argv[1:], [line['line'] for line in t.lines if line['calls']])\n"
		   "sys.exit(3)\n");

	struct outcome script = run_in_work(
		LIST(PYPI_PYTHON, "-m", "diagtrace", "--all", "--top", "9", "fit.py", "-o", "x"),
		env);

	cr_assert(script.status == 3, "%s", script.err);
	assert_contains(script.out, "['-o', 'x'] [4]\n");
	assert_contains(script.out, "sampled [5]\n");
	assert_contains(script.out, "dgetrf --m 31 --n 31");
	assert_contains(script.out, "dgetrf --m 32 --n 32");
	cr_assert_str_eq(list_folder("work"), "fit.py trace.bin");
}

Test(python_package, the_module_runs_a_module_and_needs_a_program)
{
	const char *const *env = install_in("site");
	write_text("work/hello.py", "import sys; print(__name__, sys.argv[1:], __debug__)\n");

	struct outcome module = run_in_work(
		LIST(PYPI_PYTHON, "-O", "-m", "diagtrace", "-m", "hello", "--help"), env);

	assert_contains(module.out, "__main__ ['--help'] False\n");
	assert_refused(run_in_work(LIST(PYPI_PYTHON, "-m", "diagtrace", "--patch"), env), "Usage:");
}

Test(python_package, the_oldest_python_traces_a_block)
{
	const char *script = "import ctypes, sys, diagtrace\n"
			     "blas, x = ctypes.CDLL(sys.argv[1]), (ctypes.c_double * 5)()\n"
			     "with diagtrace.trace() as t:\n"
			     "    blas.cblas_ddot(5, x, 1, x, 1)\n"
			     "print([(s['name'], s['args'].get('n')) for s in t.shapes])\n";

	struct outcome outcome = run_in_work(
		LIST(require_cached("python-3.8/bin/python", "extra"), "-c", script, OPENBLAS_FILE),
		install_in("site"));

	cr_assert_str_eq(outcome.err, "");
	cr_assert_str_eq(outcome.out, "[('cblas_ddot', 5)]\n");
}
