/* MKL's single dynamic library, whose calling convention is chosen after it is loaded. */
#include "support/installed.h"

/* The results are worked by hand: 1*1 + 2*6.5, and (1-2i)(1+i) + (3-4i)2 + (5-6i)3i. */
static void check_layer(const char *layer, int layer_code, const char *n_seen, int index)
{
	const char *mkl = MKL_FILE("libmkl_rt.so");
	struct outcome outcome = run_both(
		COMMAND(.argv = LIST("python3", script_path("real", "mkl_layers.py"), mkl, layer),
			.env = LIST("MKL_THREADING_LAYER=SEQUENTIAL")));

	cr_assert_str_eq(outcome.out, formatted("layer %d\nsdot 14.0\nzdotc 27.0 6.0\nidamax %d\n",
						layer_code, index));
	assert_calls(read_own_calls("trace.bin"), "sdot @libmkl_ n=2 incx=1 incy=5 .result=14",
		     "zdotc @libmkl_ n=3 incx=1 incy=2 .result=[27,6]",
		     formatted("idamax @libmkl_ n=%s incx=1 .result=%d", n_seen, index));
}

Test(real_mkl, intel_layer_returns_a_complex_through_a_hidden_argument)
{
	check_layer("intel", 0, "3", 3);
}

Test(real_mkl, gnu_layer_returns_a_complex_in_registers)
{
	check_layer("gnu", 2, "3", 3);
}

Test(real_mkl, ilp64_layer_chosen_after_load_has_wide_integers)
{
	check_layer("ilp64", 1, "-4294967293", 0);
}
