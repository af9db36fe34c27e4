/* Which symbols are taken for the BLAS's. The loader's `dot` and `c-dot` pass an n that is 3 in
 * its low half and negative as a whole, and so show which integer width was assumed. */
#include "support/subjects.h"

#define OPEN "open=" BESIDE "libblas-spellings.so "
#define NARROW " @libblas-spellings n=3"
#define WIDE " @libblas-spellings n=-4294967293"

Test(spellings, fortran)
{
	assert_calls(trace_steps("loader",
				 OPEN "dot=ddot_ dot=ddot dot=DDOT dot=scipy_ddot_ dot=ddot_64_ "
				      "dot=ddot_64 dot=scipy_ddot_64_",
				 "1\n2\n3\n4\n5\n6\n7\n"),
		     "ddot .symbol=ddot_" NARROW, "ddot .symbol=ddot" NARROW,
		     "ddot .symbol=DDOT" NARROW, "ddot .symbol=scipy_ddot_" NARROW,
		     "ddot .symbol=ddot_64_" WIDE, "ddot .symbol=ddot_64" WIDE,
		     "ddot .symbol=scipy_ddot_64_" WIDE);
}

Test(spellings, cblas)
{
	assert_calls(trace_steps("loader",
				 OPEN "c-dot=cblas_ddot c-dot=scipy_cblas_ddot c-dot=cblas_ddot64_ "
				      "c-dot=cblas_ddot_64 c-dot=scipy_cblas_ddot64_",
				 "8\n9\n10\n11\n12\n"),
		     "cblas_ddot .symbol=cblas_ddot" NARROW,
		     "cblas_ddot .symbol=scipy_cblas_ddot" NARROW,
		     "cblas_ddot .symbol=cblas_ddot64_" WIDE,
		     "cblas_ddot .symbol=cblas_ddot_64" WIDE,
		     "cblas_ddot .symbol=scipy_cblas_ddot64_" WIDE);
}

Test(spellings, names_that_only_resemble_one)
{
	assert_calls(
		trace_steps("loader", OPEN "dot=ddot_kernel dot=my_ddot_ dot=ddot_", "13\n14\n1\n"),
		"ddot .result=1" NARROW);
}

Test(spellings, aliases_keep_one_address_and_count_once)
{
	assert_calls(trace_steps("loader",
				 OPEN
				 "address=dsdot address=DSDOT address=dsdot_ dot=DSDOT dot=dsdot",
				 "same address\nsame address\n15\n15\n"),
		     "dsdot .symbol=dsdot_ x2" NARROW);
}

Test(spellings, unknown_library_needs_four_decorated_functions)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libdecorated-3.so dot=ddot_ "
				 "open=" BESIDE "libdecorated-4.so dot=ddot_",
				 "1\n1\n"),
		     "ddot @libdecorated-4");
}

Test(spellings, unknown_library_needs_twelve_bare_functions)
{
	assert_calls(trace_steps("loader",
				 "open=" BESIDE "libbare-11.so dot=ddot "
				 "open=" BESIDE "libbare-12.so dot=ddot",
				 "1\n1\n"),
		     "ddot @libbare-12");
}
