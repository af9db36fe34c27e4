/* The reference ScaLAPACK and MKL's, on two ranks of Open MPI. */
#include "scalapack_support.h"
#include "support/subjects.h"

#define ON_A_ROW " nprow=1 npcol=2"

static void assert_shapes(void)
{
	for (int rank = 0; rank < 2; rank++) {
		const cJSON *calls = read_own_calls(formatted("trace.r%d.bin", rank));

		assert_count(calls,
			     "pdgemm transb=T m=30 n=20 k=10 alpha=2 ja=2 m_a=40 n_a=40 mb_a=8 "
			     "nb_a=8 mb_b=4 nb_b=5 mb_c=6 nb_c=7" ON_A_ROW,
			     1);
		assert_count(calls, "pdgetrf m=40 n=40 nb_a=8 info=0" ON_A_ROW, 1);
		assert_count(calls, "pdscal n=40 alpha=1" ON_A_ROW, 1);
		assert_count(calls, "pdger m=1 m_a=40 n_a=40 mb_a=8" ON_A_ROW, 100);
		assert_count(calls, "pdger m=1 m_a=40 n_a=40 mb_a=4" ON_A_ROW, 100);
		assert_count(calls, "pdger m=1 m_a=40 n_a=40 mb_a=8 nprow=2 npcol=1", 100);
		assert_count(calls, "Cdgsum2d scope=A m=2 n=1 rdest=-1", 1);
		assert_count(calls, "pdpotrf uplo=L n=40 nprow=2 npcol=1 info=2", 1);
	}
}

/* The sums are 1/40 + 39/40 from the factors, and twice 2*(2 + 9) from the product. */
static void trace_program(const char *const *argv)
{
	struct outcome outcome =
		run_ok(COMMAND(.argv = argv, .env = openblas_backend().env, .traced = true));

	assert_contains(outcome.out, "0 1 44\n");
	assert_contains(outcome.out, "2 -606\n");
	assert_lacks(outcome.err, "diagtrace");
	assert_shapes();
}

static double total_ns(const cJSON *calls)
{
	double sum = 0;

	for (const cJSON *call = calls->child; call; call = call->next)
		sum += json_number(call, "duration_ns");
	return sum;
}

/* The few polls that were only counted are missing from the list of calls. */
static void assert_work_leaves_out_nested_mpi(void)
{
	const cJSON *rank = json_at(analyze_json("report", "."), "ranks.each.0");
	const cJSON *own = read_own_calls("trace.r0.bin");
	double mpi_ns = total_ns(select_calls(read_calls("trace.r0.bin"), "MPI_*"));

	cr_assert_gt(mpi_ns, total_ns(select_calls(own, "MPI_*")));
	cr_assert_geq(json_number(rank, "mpi_ns"), mpi_ns);
	cr_assert_eq(json_number(rank, "traced_ns") + json_number(rank, "mpi_ns"), total_ns(own));
}

Test(scalapack, records_descriptors_grids_and_failures)
{
	trace_program(LIST(ON_RANKS(2), program_path("distributed"), SCALAPACK_FILE));

	const char *findings = analyze("check", ".").out;

	assert_contains(findings, "not positive definite");
	assert_contains(findings, "element 6 of argument 6 (desca)");

	const char *by_handle = analyze("profile", "--by", "handle", "trace.r0.bin").out;

	cr_assert_eq(count_occurrences(by_handle, "handle 0xb000 "), 2, "%s", by_handle);

	const char *report = analyze(".").out;

	assert_contains(report, "%  ScaLAPACK, 826 calls");
	assert_lacks(report, "BLAS and LAPACK");
	assert_lacks(report, "not traced: ScaLAPACK");
	assert_work_leaves_out_nested_mpi();
}

Test(scalapack, reads_descriptors_of_64_bit_integers)
{
	trace_program(LIST(
		ON_RANKS(2), program_path("distributed64"),
		require_system_file("libmpi.so.40", "openmpi-bin"), MKL_FILE("libmkl_core.so"),
		MKL_FILE("libmkl_sequential.so"), MKL_FILE("libmkl_intel_ilp64.so"),
		MKL_FILE("libmkl_blacs_openmpi_ilp64.so"), MKL_FILE("libmkl_scalapack_ilp64.so")));
}

Test(scalapack, passes_its_own_test_of_lu)
{
	const char *tester =
		require_system_file("scalapack/openmpi-tests/xdlu", "scalapack-mpi-test");

	/* Two sizes in blocks of 16, with one right-hand side, on a row of two. */
	write_text("LU.dat",
		   "'LU'\n'MPI'\n'LU.out'\n6\n2\n96 50\n96 50\n1\n16\n1\n1\n1\n1\n1\n1\n2\n"
		   "1.0\nF\n");
	struct outcome outcome = run_ok(COMMAND(.argv = LIST(ON_RANKS(2), tester),
						.env = openblas_backend().env, .traced = true));

	assert_contains(outcome.out, " 2 tests completed and passed");

	const cJSON *factor =
		only_named(json_at(analyze_json("profile", "."), "profile"), "pdgetrf");
	const cJSON *update = only_named(json_at(factor, "children"), "pdgemm");

	cr_assert_eq(json_number(factor, "calls"), 2 * 2);
	/* Each block of columns but the last updates the rest of the matrix. */
	cr_assert_eq(json_number(update, "calls"), 2 * (5 + 3));
	cr_assert_gt(json_number(only_named(json_at(update, "children"), "dgemm"), "calls"), 0);
	/* There is one search for a pivot in each column, on the rank that holds it. */
	const cJSON *panel =
		json_at(only_named(json_at(factor, "children"), "pdgetf2"), "children");

	cr_assert_eq(calls_named(panel, "pdamax"), 96 + 50);
	cr_assert_eq(calls_named(json_at(only_named(panel, "pdamax"), "children"), "idamax"),
		     96 + 50);
}
