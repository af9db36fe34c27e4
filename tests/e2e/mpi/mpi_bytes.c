/* The bytes of collectives in which ranks have different roles. The sizes expected are those of the
 * buffers that the MPI standard has each role pass. */
#include "mpi/jobs.h"

/* Fails unless these are the bytes of all the rank's calls that have any, in order. */
static void assert_bytes(const char *mpi, int rank, const char *expected)
{
	const cJSON *calls = read_own_calls(formatted("%s/trace.r%d.bin", mpi, rank));
	const cJSON *call;
	const char *found = "";

	cJSON_ArrayForEach(call, calls) {
		const cJSON *bytes = cJSON_GetObjectItem(json_at(call, "args"), "bytes");
		if (bytes)
			found = formatted("%s%s%s", found, *found ? " " : "",
					  cJSON_PrintUnformatted(bytes));
	}
	cr_assert_str_eq(found, expected, "rank %d of %s has %s", rank, mpi, found);
}

static void run_collectives(const char *mpi, const char *group)
{
	run_ok(mpi_job(mpi, 3, LIST(mpi_program(mpi, "collectives"), group)));
}

/* Each round is Bcast, Reduce, Scatter, Scatterv, Gather, Gatherv and Iscatter. */
Test(mpi_bytes, the_root_of_a_scatter_passes_every_block)
{
	FOR_EACH_MPI(mpi) {
		run_collectives(mpi, "rooted");
		assert_bytes(mpi, 0, "24 40 80 8 80 8 80 24");
		assert_bytes(mpi, 1, "24 40 240 56 80 16 240 8");
		assert_bytes(mpi, 2, "24 40 80 32 80 32 80 8");
	}
}

Test(mpi_bytes, an_intercommunicators_ignored_arguments_are_not_read)
{
	FOR_EACH_MPI(mpi) {
		run_collectives(mpi, "inter");
		assert_bytes(mpi, 0, "24 40 160 24 160 24 160 24 40 80 8 80 8 80");
		assert_bytes(mpi, 1, "24 40 80 8 80 8 80 0 0 0 0 0 0 0");
		assert_bytes(mpi, 2, "24 40 80 16 80 16 80 24 40 80 8 80 8 80");
	}
}

Test(mpi_bytes, a_neighbour_exchange_has_a_block_for_each_destination)
{
	FOR_EACH_MPI(mpi) {
		run_collectives(mpi, "neighbours");
		assert_bytes(mpi, 0, "208 16 104 208 16 208 16 208 16");
		assert_bytes(mpi, 1, "208 16 104 104 8 104 8 0 0");
	}
}
