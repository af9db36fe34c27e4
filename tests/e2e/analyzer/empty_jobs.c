/* What `run` says when a launcher's processes write no trace. The launcher is not to blame. */
#include "support/analyzer.h"

static const char *complaint(const char *const *launcher, const char *const *program)
{
	const char *const *arguments =
		joined_lists(joined_lists(LIST("run", "--"), launcher), program);
	const char *err = run_analyzer(arguments).err;

	/* MPICH's launcher now and then fails by itself when a rank ends at once. */
	for (int tries = 0; tries < 10 && strstr(err, "assert (!closed) failed"); tries++)
		err = run_analyzer(arguments).err;
	assert_contains(err, "no process of this run wrote a trace\n");
	assert_lacks(err, "wrote no trace");
	return err;
}

static void check_launcher(const char *const *launcher)
{
	const char *no_library = complaint(launcher, LIST("true"));
	const char *killed = complaint(launcher, LIST("sh", "-c", "kill -KILL $$"));

	assert_contains(no_library, "none was seen to load");
	assert_lacks(no_library, "statically");
	assert_contains(killed, "may have ended before their first call");
	assert_lacks(killed, "BLAS");
	assert_contains(complaint(launcher, LIST(program_path("workload"))),
			"at least one of them loaded a numerical library but never called it");
	assert_contains(complaint(launcher, steps("dot-static-blas", "dot=3")),
			"for at least one of them, its BLAS is linked statically");
	assert_contains(complaint(launcher, LIST("/sbin/ldconfig", "--version")),
			"/sbin/ldconfig cannot be traced: it is linked statically");
}

Test(empty_jobs, under_open_mpi)
{
	check_launcher(LIST(require_command("mpirun.openmpi", "openmpi-bin"), "--allow-run-as-root",
			    "--oversubscribe", "--mca", "oob_tcp_if_include", "lo", "-n", "2"));
}

Test(empty_jobs, under_mpich)
{
	check_launcher(
		LIST(require_command("mpirun.mpich", "mpich"), "-launcher", "fork", "-n", "2"));
}
