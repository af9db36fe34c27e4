/* Arguments and results must pass through whatever the library's conventions are. */
#include "support/subjects.h"

Test(conventions, hidden_string_lengths)
{
	expect_output(COMMAND(.argv = steps("conventions", "lengths"),
			      .env = LIST("DIAGTRACE_INCLUDE=ilaenv")),
		      "601\n");
	assert_calls(read_calls("trace.bin"),
		     "ilaenv @liblapack-echo ispec=1 name=DGETRF opts=U n4=2 .result=601");
}

/* conj(1+2i)(5+6i) + conj(3+4i)(7+8i) = (17-4i) + (53-4i) */
Test(conventions, complex_result_through_a_hidden_argument)
{
	assert_calls(trace_steps("conventions", "intel", "70-8i\n"),
		     "zdotc @libblas-intel n=2 incx=1 incy=1 .result=[70,-8]");
}

/* (1+2i)(5+6i) + (3+4i)(7+8i) = (-7+16i) + (-11+52i) */
Test(conventions, hidden_result_of_an_unrecognised_library)
{
	assert_calls(trace_steps("conventions", "unmarked", "-18+68i\n"),
		     "zdotu @libblas-unmarked");
}

Test(conventions, f2c_results)
{
	assert_calls(trace_steps("conventions", "f2c", "6.25\n17-4i\n"),
		     "sdot @libblas-f2c n=2 .result=6.25",
		     "cdotc @libblas-f2c n=1 .result=[17,-4]");
}

Test(conventions, longest_signature)
{
	assert_calls(trace_steps("conventions", "longest",
				 "ABCDEF 1 2 3 4 5 6 7 8 9 10 11 12 13 14 123456\n15\n"),
		     "zuncsd @liblapack-echo jobu1=A jobu2=B jobv1t=C jobv2t=D trans=E signs=F m=1 "
		     "p=2 q=3 ldx11=4 ldx12=5 ldx21=6 ldx22=7 ldu1=8 ldu2=9 ldv1t=10 ldv2t=11 "
		     "lwork=12 lrwork=13 info=15");
}

Test(conventions, complex_structs_by_value)
{
	assert_calls(trace_steps("arguments", "complex-by-value", "3+4i 7+8i\n1+2i 5+6i\n"),
		     "LAPACKE_zlaset_work alpha=[1,2] beta=[3,4] lda=2" LAPACKE,
		     "  zlaset alpha=[1,2] beta=[3,4]" LAPACK,
		     "LAPACKE_claset_work alpha=[5,6] beta=[7,8] lda=2" LAPACKE,
		     "  claset alpha=[5,6] beta=[7,8]" LAPACK);
}

Test(conventions, results_in_every_register_and_in_memory)
{
	assert_calls(
		trace_steps("wide-values", "results", "exact exact exact exact 1 6, 1 2 3 4 5\n"),
		"dnrm2 @libblas-wide", "dasum @libblas-wide", "dzasum @libblas-wide");
}

Test(conventions, arguments_in_every_vector_register)
{
	assert_calls(trace_steps("wide-values", "reals", "8 intact\n"), "cblas_dscal n=8");
}

Test(conventions, arguments_after_large_structs)
{
	assert_calls(trace_steps("wide-values", "structs", "set 1 2 3, 4, 5 6 7, 0x8\n"),
		     "hipMemset3DAsync value=4 stream=\"0x8\"");
}

Test(conventions, call_at_the_top_of_a_coroutines_stack)
{
	assert_calls(trace_steps("thread-state", "top-of-coroutine", "13\n"),
		     "daxpy n=1 incy=1" BLAS, "dger alpha=2 lda=1" BLAS);
}

Test(conventions, calls_of_two_coroutines_that_end_out_of_order)
{
	cJSON *calls = trace_steps("thread-state", "interleave", "coroutine's call returned\n1\n");

	cr_assert_eq(cJSON_GetArraySize(calls), 3);
	cr_assert_eq(profiled_calls("trace.bin", "dgemv"), 2);
	assert_calls(select_calls(calls, "ddot"), "ddot n=1" BLAS);
}
