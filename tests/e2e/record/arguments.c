/* What is recorded of calls to the reference libraries. */
#include <stdlib.h>

#include "support/subjects.h"

static void assert_args(const cJSON *calls, int index, const char *expected)
{
	const cJSON *args = json_at(calls, formatted("%d.args", index));

	cr_assert(cJSON_Compare(args, parse_json(expected), true), "%s is not %s",
		  cJSON_PrintUnformatted(args), expected);
}

Test(arguments, blas_scalars_and_nothing_else)
{
	cJSON *calls = trace_steps("arguments", "inputs", "0.4\n0.375-0.5i\n");

	assert_calls(calls, "dgemm .symbol=dgemm_" BLAS, "cscal n=1 ca=[1.5,-2] incx=1" BLAS,
		     "sscal n=2 sa=0.25" BLAS);
	assert_args(calls, 0,
		    "{\"transa\": \"N\", \"transb\": \"T\", \"m\": 2, \"n\": 3, \"k\": 4, "
		    "\"alpha\": 0.1, \"lda\": 5, \"ldb\": 6, \"beta\": -2.5, \"ldc\": 7}");
}

Test(arguments, results_of_each_type)
{
	assert_calls(trace_steps("arguments", "results", "-7+16i 70-8i\n6.25\n2\n"),
		     "cdotu .result=[-7,16]" BLAS, "zdotc .result=[70,-8]" BLAS,
		     "sdot incx=-1 .result=6.25" BLAS, "idamax n=3 .result=2" BLAS);
}

Test(arguments, scalars_that_are_read_and_written)
{
	assert_calls(trace_steps("arguments", "rotation", "5 0.6 0.8\n"),
		     "drotg a=3 b=4 c=0.6 s=0.8 .updated.a=5" BLAS);
}

/* The trace holds changes from the previous call, so these go from one extreme to the other. */
Test(arguments, extreme_values_in_turn)
{
	assert_calls(trace_steps("arguments", "changing-alpha", ""), "dscal n=2147483647 da=2",
		     "dscal n=-2147483648 da=2", "dscal n=2147483647 da=-0.5",
		     "dscal n=-2147483648 da=1e300", "dscal n=2147483647 da=5e-324",
		     "dscal n=-2147483648 da=0", "dscal n=2147483647 da=2");
}

/* A row-major product reaches Fortran as its transpose, with the operands exchanged. */
Test(arguments, cblas)
{
	assert_calls(
		trace_steps("arguments", "cblas", "2 4+3i\n6.5\n"),
		"cblas_dgemm layout=CblasRowMajor transa=N transb=T m=2 n=3 k=4 alpha=0.5 lda=5 "
		"ldb=6 beta=-1 ldc=7" BLAS,
		"  dgemm transa=T transb=N m=3 n=2 k=4 alpha=0.5 lda=6 ldb=5 beta=-1 ldc=7" BLAS,
		"cblas_zaxpy n=2 alpha=[2,-1]" BLAS, "  zaxpy n=2 za=[2,-1]" BLAS,
		"cblas_sdsdot n=1 alpha=0.5 .result=6.5" BLAS,
		"  sdsdot n=1 sb=0.5 .result=6.5" BLAS);
}

Test(arguments, lapack_outputs)
{
	assert_calls(trace_steps("arguments", "outputs", "2\n0\n2\n"),
		     "dtrtrs uplo=U trans=N diag=N n=2 nrhs=1 lda=2 ldb=2 info=2" LAPACK,
		     "dgeqrf m=2 n=2 lwork=-1 info=0" LAPACK,
		     "dlange norm=\"1\" m=2 n=2 .result=2" LAPACK);
}

Test(arguments, lapacke_status)
{
	assert_calls(trace_steps("arguments", "lapacke-result", "1\n"),
		     "LAPACKE_dtrtrs_work matrix_layout=LAPACK_COL_MAJOR uplo=L trans=T diag=N n=1 "
		     "ldb=1 .result=1" LAPACKE,
		     "  dtrtrs uplo=L trans=T info=1" LAPACK);
}

/* LAPACK's xerbla stops the program. */
Test(arguments, output_of_a_call_that_never_returned_is_unknown)
{
	assert_contains(run_both(COMMAND(.argv = steps("arguments", "illegal"))).out,
			"DGETRF parameter number  4");
	assert_calls(read_calls("trace.bin"), "dgetrf m=2 lda=1 info=null .ended=unfinished" LAPACK,
		     "  xerbla srname=DGETRF info=4 .ended=unfinished" LAPACK);
}

Test(arguments, scalars_just_before_unreadable_memory)
{
	assert_calls(trace_steps("arguments", "page-edges", "10 3\n"),
		     "dgemm transa=N m=1 alpha=2 ldc=1" BLAS, "sscal n=1 sa=3" BLAS);
}

Test(arguments, null_scalar_is_unknown)
{
	assert_calls(trace_steps("arguments", "null-scalar", ""), "dscal n=0 da=null incx=1" BLAS);
}

static void check_fortran(const char *program, const char *blas, const char *lapack,
			  const char *large_n)
{
	assert_calls(
		trace_steps(program, "", "   1.5  70.0  -8.0 2 2\n"),
		formatted("dgemm transa=N transb=T m=2 n=2 k=1 alpha=1.5 beta=0 ldc=2%s", blas),
		formatted("zdotc n=2 .result=[70,-8]%s", blas),
		formatted("zscal n=2 za=[0.5,-1]%s", blas), formatted("idamax .result=2%s", blas),
		formatted("dtrtrs uplo=U trans=N diag=N n=2 info=2%s", lapack),
		formatted("dscal n=%s da=2%s", large_n, blas));
}

Test(arguments, fortran_program)
{
	check_fortran("fortran-32", BLAS, LAPACK, "-1048576");
}

Test(arguments, fortran_program_with_64_bit_integers)
{
	check_fortran("fortran-64", BLAS64, LAPACK64, "-4503599627370496");
}

/* The calls are those of LAPACK's sources. dgetrf2 calls itself for each half of the matrix, but
 * whether through its symbol is the compiler's choice, so it is left out. */
Test(arguments, nesting_beneath_dgesv)
{
	expect_output(COMMAND(.argv = steps("arguments", "solve"),
			      .env = LIST("DIAGTRACE_EXCLUDE=dgetrf2")),
		      "1 2\n");
	assert_calls(read_calls("trace.bin"), "dgesv n=2 nrhs=1 info=0" LAPACK,
		     "  dgetrf m=2 n=2 info=0" LAPACK, "    idamax n=2 .result=1" BLAS,
		     "    dscal n=1 da=0.25" BLAS, "    dlaswp" LAPACK, "    dtrsm diag=U" BLAS,
		     "    dgemm m=1 n=1 k=1 alpha=-1 beta=1" BLAS, "    dlaswp" LAPACK,
		     "  dgetrs trans=N info=0" LAPACK, "    dlaswp" LAPACK, "    dtrsm uplo=L" BLAS,
		     "    dtrsm uplo=U" BLAS);
}

static double start_of(const cJSON *calls, int index)
{
	return json_number(calls, formatted("%d.start_ns", index));
}

static double end_of(const cJSON *calls, int index)
{
	return start_of(calls, index) + json_number(calls, formatted("%d.duration_ns", index));
}

Test(arguments, nested_calls_lie_within_their_callers)
{
	cJSON *calls = trace_steps("arguments", "families", "6\n");
	double times[] = {start_of(calls, 0), start_of(calls, 1), start_of(calls, 2),
			  end_of(calls, 2),   end_of(calls, 1),	  end_of(calls, 0),
			  start_of(calls, 3)};

	for (int i = 1; i < 7; i++)
		cr_assert_leq(times[i - 1], times[i], "time %d", i);
	cr_assert_gt(end_of(calls, 0), start_of(calls, 0));
}

Test(arguments, call_site_is_the_callers_return_address)
{
	cJSON *calls = trace_steps("arguments", "inputs families", "0.4\n0.375-0.5i\n6\n");
	const char *program = realpath(program_path("arguments"), NULL);
	unsigned long offset = strtoul(json_string(calls, "0.site.offset"), NULL, 16);
	const char *objdump = platform_emulator() ? "aarch64-linux-gnu-objdump" : "objdump";
	unsigned call_size = platform_is_aarch64() ? 4 : 5;
	struct outcome code =
		run_ok(COMMAND(.argv = LIST(require_command(objdump, "binutils"), "--disassemble",
					    formatted("--start-address=%lu", offset - call_size),
					    formatted("--stop-address=%lu", offset), program)));

	cr_assert_str_eq(json_string(calls, "0.site.object"), program);
	assert_contains(code.out, "<multiply+");
	assert_contains(code.out, "<dgemm_@plt>");
	assert_contains(json_string(select_calls(calls, "dtrsm"), "0.site.object"),
			"liblapack.so.3");
}
