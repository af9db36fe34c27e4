/* The HPC Challenge benchmark on two ranks of Open MPI. */
#include <stdlib.h>
#include <string.h>

#include "real_support.h"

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
	write_file(formatted("%s/hpccinf.txt", folder), text, strlen(text));
}

static const char *summary_value(const char *results, const char *key)
{
	const char *label = formatted("\n%s=", key);

	assert_contains(results, label);

	const char *value = strstr(results, label) + strlen(label);

	return formatted("%.*s", (int)strcspn(value, "\n"), value);
}

static const char *run_hpcc(struct backend backend, const char *folder, bool traced)
{
	const char *mpirun = require_command("mpirun", "openmpi-bin");
	const char *hpcc = require_command("hpcc", "hpcc");

	write_input(folder);

	/* Shared memory and the loopback alone, and no spinning on a busy machine. */
	struct outcome outcome = run_ok(
		COMMAND(.argv = LIST(mpirun, "--allow-run-as-root", "--oversubscribe", "--mca",
				     "pml", "ob1", "--mca", "btl", "self,vader", "--mca",
				     "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle",
				     "1", "-np", formatted("%d", RANKS), hpcc),
			.env = backend.env, .folder = folder, .traced = traced, .timeout_s = 300));

	assert_lacks(outcome.err, "diagtrace");
	return read_file(formatted("%s/hpccoutf.txt", folder), NULL);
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
}
