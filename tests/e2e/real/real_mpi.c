/* Real launchers, and the HPC Challenge benchmark on two ranks of Open MPI. */
#include <stdlib.h>
#include <string.h>

#include "support/installed.h"

/* Shared memory and the loopback alone, and no spinning on a busy machine. */
#define MPIRUN \
	require_command("mpirun.openmpi", "openmpi-bin"), "--allow-run-as-root", \
		"--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", \
		"oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1"

enum {
	RANKS = 2,
	ORDER = 256,
	BLOCK = 32,
};

static void write_input(const char *folder)
{
	/* Positional: HPL's 31 lines, a separator, and no further sizes for PTRANS. */
	const char *text = formatted("\n\nHPL.out\n8\n1\n%d\n1\n%d\n0\n1\n1\n%d\n16.0\n"
				     "1\n2\n1\n4\n1\n2\n1\n1\n1\n1\n1\n1\n2\n64\n0\n0\n1\n8\n"
				     "#\n0\n0\n0\n0\n",
				     ORDER, BLOCK, RANKS);

	make_folder(folder);
	write_text(formatted("%s/hpccinf.txt", folder), text);
}

static const char *summary_value(const char *results, const char *key)
{
	return rest_of_line(results, formatted("\n%s=", key));
}

static const char *run_hpcc(struct backend backend, const char *folder, bool traced)
{
	const char *hpcc = require_command("hpcc", "hpcc");

	write_input(folder);

	struct outcome outcome = run_ok(
		COMMAND(.argv = LIST(MPIRUN, "-np", formatted("%d", RANKS), hpcc),
			.env = backend.env, .folder = folder, .traced = traced, .timeout_s = 300));

	assert_lacks(outcome.err, "diagtrace");
	return read_file(formatted("%s/hpccoutf.txt", folder), NULL);
}

static void assert_balance_sums_the_calls(const char *folder)
{
	const cJSON *balance = json_at(analyze_json("report", folder), "ranks");
	double times[RANKS] = {0};

	for (int rank = 0; rank < RANKS; rank++) {
		const cJSON *calls = read_own_calls(formatted("%s/trace.r%d.bin", folder, rank));

		for (const cJSON *call = calls->child; call; call = call->next)
			if (strncmp(json_string(call, "name"), "MPI_", 4) != 0)
				times[rank] += json_number(call, "duration_ns");
	}

	int slowest = times[1] > times[0];

	cr_assert_eq(json_number(balance, "slowest_rank"), slowest);
	cr_assert_eq(json_number(balance, "max_ns"), times[slowest]);
	cr_assert_eq(json_number(balance, "min_ns"), times[!slowest]);
	cr_assert_eq(json_number(balance, "job_size"), RANKS);
}

Test(real_mpi, hpcc_succeeds_with_a_file_per_rank)
{
	struct backend backend = openblas_backend();
	const char *untraced = run_hpcc(backend, "untraced", false);
	const char *traced = run_hpcc(backend, "traced", true);

	cr_assert_str_eq(summary_value(traced, "Success"), "1");
	for (const char *const *key = LIST("HPL_RnormI", "HPL_Xnorm1", "HPL_XnormI", "DGEMM_N");
	     *key; key++)
		cr_assert_str_eq(summary_value(traced, *key), summary_value(untraced, *key));
	cr_assert_str_eq(list_folder("traced"),
			 "hpccinf.txt hpccoutf.txt trace.r0.bin trace.r1.bin");

	/* Blocks of columns are dealt to the ranks in turn, and the owner of a column searches it
	 * for a pivot from the diagonal down. The final check of the residual also searches, with
	 * lengths of 1 and of multiples of the block. */
	for (int rank = 0; rank < RANKS; rank++) {
		const cJSON *searches = select_calls(
			read_own_calls(formatted("traced/trace.r%d.bin", rank)), "cblas_idamax");

		for (int column = 0; column < ORDER - 1; column++)
			if (column % BLOCK != 0)
				assert_count(searches, formatted("* n=%d", ORDER - column),
					     column / BLOCK % RANKS == rank);
	}

	/* StarDGEMM multiplies once on every rank, and SingleDGEMM once more on one of them. */
	const char *size = summary_value(traced, "DGEMM_N");

	assert_count(read_own_calls("traced"),
		     formatted("cblas_dgemm @%s m=%s n=%s k=%s", backend.blas, size, size, size),
		     RANKS + 1);
	assert_balance_sums_the_calls("traced");
}

static const char *preload(void)
{
	return formatted("LD_PRELOAD=%s", build_path("libdiagtrace.so"));
}

/* Only the ranks are preloaded, so nothing but the launcher can tie them. Each calls ddot with the
 * job's size, and the second job leaves the first's highest rank behind. */
static void assert_jobs_are_runs(void (*launch)(const char *size, const char *step))
{
	launch("3", "dot=3");
	assert_count(read_calls("."), "ddot n=3", 3);
	launch("2", "dot=2");
	assert_contains(list_folder("."),
			"trace.r0.bin trace.r0.bin.old trace.r1.bin trace.r1.bin.old trace.r2.bin");
	assert_calls(read_calls("."), "ddot n=2 x2");
	cr_assert_eq(json_number(analyze_json("profile", "."), "ranks.job_size"), 2);
}

static void launch_open_mpi(const char *size, const char *step)
{
	run_ok(COMMAND(.argv = LIST(MPIRUN, "-np", size, "-x", preload(), program_path("process"),
				    step)));
}

Test(real_mpi, each_open_mpi_job_is_one_run)
{
	assert_jobs_are_runs(launch_open_mpi);
}

/* Each name in `hosts` gets a proxy of its own. A shell lies between the proxy and the program. */
static void launch_hydra(const char *hosts, const char *size, const char *step)
{
	run_ok(COMMAND(.argv = LIST(require_command("mpirun.mpich", "mpich"), "-launcher", "fork",
				    "-hosts", hosts, "-n", size, "sh", "-c", "env \"$@\"; exit",
				    "sh", preload(), program_path("process"), step)));
}

static void launch_one_proxy(const char *size, const char *step)
{
	launch_hydra("localhost", size, step);
}

static void launch_two_proxies(const char *size, const char *step)
{
	launch_hydra("localhost,127.0.0.1", size, step);
}

Test(real_mpi, each_mpich_job_is_one_run)
{
	assert_jobs_are_runs(launch_one_proxy);
}

Test(real_mpi, each_mpich_job_on_two_hosts_is_one_run)
{
	assert_jobs_are_runs(launch_two_proxies);
}

static void launch_torchrun(const char *size, const char *step)
{
	run_ok(COMMAND(.argv = LIST(require_cached("mkl/bin/torchrun", "extra"), "--standalone",
				    "--local-addr", "127.0.0.1", "--log-dir", ".logs",
				    "--nproc-per-node", size, "--no-python", "env", preload(),
				    program_path("process"), step)));
}

Test(real_mpi, each_torchrun_job_is_one_run)
{
	assert_jobs_are_runs(launch_torchrun);
}

/* MPI_Abort ends its rank by _exit too, and the launcher then kills the rest. */
Test(real_mpi, the_rank_that_failed_is_named_and_the_others_are_excused)
{
	const char *script =
		"if [ $OMPI_COMM_WORLD_RANK = 1 ]; then "
		"until [ -e trace.r0.bin ]; do sleep 0.1; done; exec \"$1\" dots=9 _exit=3; "
		"fi; exec \"$0\" stuck-thread $(seq -f 'dot=1 sleep-ms=%g' 400)";

	run(COMMAND(.argv = LIST(MPIRUN, "-np", "2", "sh", "-c", script, program_path("process"),
				 program_path("hazards")),
		    .traced = true));

	const cJSON *findings =
		json_at(parse_json(analyze("check", "--format", "json", ".").out), "findings");

	assert_json(json_at(findings, "0"), "{'kind':'failed-rank','severity':'error'}");
	assert_contains(json_string(findings, "0.message"),
			"rank 1 ended first, with exit status 3");
	assert_contains(analyze("check", ".").out, "note: rank 0 was in dgemv when it was stopped");
	assert_lacks(analyze("check", ".").out, "died");
}

/* MPICH's launcher kills every rank, the one that called MPI_Abort too. */
Test(real_mpi, the_rank_that_called_mpi_abort_is_named_under_mpich)
{
	write_text("abort.py",
		   formatted("import ctypes, os, time\n"
			     "mpi, blas = ctypes.CDLL('%s'), ctypes.CDLL('" SYSTEM_LIBDIR
			     "/blas/libblas.so.3')\n"
			     "world = 0x44000000\n"
			     "mpi.MPI_Init(None, None)\n"
			     "blas.cblas_ddot(0, None, 1, None, 1)\n"
			     "mpi.MPI_Barrier(world)\n"
			     "if os.environ['PMI_RANK'] == '1': mpi.MPI_Abort(world, 3)\n"
			     "time.sleep(50)\n",
			     require_system_file("libmpich.so.12", "libmpich12")));
	run(COMMAND(.argv = LIST(require_command("mpirun.mpich", "mpich"), "-launcher", "fork",
				 "-n", "2", debian_python(), "abort.py"),
		    .env = LIST("UCX_TLS=self,sm"), .traced = true));
	/* The launcher does not wait for the ranks to die. A rank locks its trace while it lives.
	 */
	run_ok(COMMAND(.argv = LIST("flock", "trace.r0.bin", "true")));
	assert_contains(analyze("check", ".").out, "error: rank 1 ended with exit status 3");
}
