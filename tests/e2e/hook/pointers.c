/* Function pointers, and calls from before main and after it. See programs/pointers.c. */
#include "support/subjects.h"

#define THROUGH_POINTERS "1\n2 equal\n3 equal\n4 equal\n5 equal\n9\n"

static void check_pointers(const char *program, const char *words)
{
	assert_calls(trace_steps(program, words, THROUGH_POINTERS), "ddot n=1" BLAS,
		     "ddot n=2" BLAS, "ddot n=3" BLAS, "ddot n=4" BLAS, "ddot n=5" BLAS,
		     "ddot n=9" BLAS);
}

Test(pointers, in_the_program)
{
	check_pointers("loader-pointers", "run=call_through_pointers");
}

/* Here a function's address is that of the program's own PLT entry. */
Test(pointers, in_a_program_that_is_not_position_independent)
{
	check_pointers("loader-pointers-no-pie", "run=call_through_pointers");
}

/* Its constructor runs before the tracer's, and its destructor after. */
Test(pointers, in_a_library_loaded_at_start)
{
	check_pointers("loader-linked-pointers", "run=call_through_pointers");
}

Test(pointers, in_a_library_opened_and_closed)
{
	check_pointers("loader", "open=" BESIDE "libpointers.so run=call_through_pointers close");
}

Test(pointers, in_a_library_opened_after_the_blas)
{
	check_pointers("loader", "open=" BLAS_FILE " deepbind=" BESIDE
				 "libpointers.so run=call_through_pointers");
}

static void check_dladdr(const char *program, const char *words)
{
	assert_calls(trace_steps(program, words, "1\nddot_ in libblas.so.3, at its start\n9\n"),
		     "ddot n=1" BLAS, "ddot n=9" BLAS);
}

Test(pointers, dladdr_names_the_library)
{
	check_dladdr("loader-pointers", "run=describe_address");
}

Test(pointers, dladdr_names_the_library_under_deepbind)
{
	check_dladdr("loader", "deepbind=" BESIDE "libpointers.so run=describe_address");
}
