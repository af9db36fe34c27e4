/* Which CUPTI the preload takes, and that the program can still load its own. */
#include "cuda_support.h"

static void copy_standin(const char *name, const char *as)
{
	run_ok(COMMAND(.argv = LIST("cp", require_cuda_file(formatted("cuda/%s", name)), as)));
}

/* The driver comes from the scratch folder `driver`, and the libraries from `wheel`. */
static void lay_out_libraries(void)
{
	make_folder("driver");
	make_folder("wheel");
	make_folder("path");
	copy_standin("libcuda.so.1", "driver/libcuda.so.1");
	copy_standin("libcublas.so.13", "wheel/libcublas.so.13");
	copy_standin("libcublasLt.so.13", "wheel/libcublasLt.so.13");
	copy_standin("libcusolver.so.12", "wheel/libcusolver.so.12");
}

/* Only a CUPTI in those folders can be seen, wherever the machine has its own. */
static struct command laid_out(const char *words, const char *setting)
{
	struct command command = on_standins(
		"steps", words,
		LIST(GPU_TIME, "LD_LIBRARY_PATH=path:driver:wheel",
		     formatted("STANDIN_VISIBLE_CUPTI=%s/*", scratch_folder()),
		     preloading(require_cuda_file("cuda/libhide-profiler.so")), setting));

	command.traced = true;
	return command;
}

static void assert_product_is_timed(void)
{
	assert_number(select_calls(read_calls("trace.bin"), "cublasDgemm"), "0.device_ns", 2000);
}

static void assert_loads(const char *setting, const char *loaded)
{
	struct outcome outcome = run_ok(laid_out("start gemm=1 cupti_is_loaded", setting));

	cr_assert_str_eq(outcome.out, formatted("3\n%s", loaded));
	assert_lacks(outcome.err, "diagtrace: ");
	assert_product_is_timed();
}

Test(cuda_cupti_search, the_drivers_folder_comes_after_the_libraries)
{
	lay_out_libraries();
	copy_standin("libcupti.so.13", "driver/libcupti.so.13");
	copy_standin("older/libcupti.so.12", "wheel/libcupti.so.12");
	assert_loads(NULL, "libcupti.so.12\n");
}

Test(cuda_cupti_search, a_release_newer_than_the_driver_is_passed_over)
{
	lay_out_libraries();
	copy_standin("libcupti.so.13", "wheel/libcupti.so.13");
	copy_standin("older/libcupti.so.12", "wheel/libcupti.so.12");
	assert_loads(NULL, "libcupti.so.13\n");
	assert_loads("STANDIN_DRIVER_VERSION=12080", "libcupti.so.12\n");
}

Test(cuda_cupti_search, the_runtimes_release_comes_first)
{
	lay_out_libraries();
	copy_standin("libcupti.so.13", "wheel/libcupti.so.13");
	copy_standin("older/libcupti.so.12", "wheel/libcupti.so.12");

	const char *words = formatted("cupti_through=%s start cupti_is_loaded",
				      require_cuda_file("cuda/older/libcudart.so.12"));

	cr_assert_str_eq(run_ok(laid_out(words, NULL)).out, "libcupti.so.12\n");
}

Test(cuda_cupti_search, the_next_is_tried_after_a_refusal)
{
	lay_out_libraries();
	copy_standin("refusing/libcupti.so.13", "wheel/libcupti.so.13");
	copy_standin("libcupti.so.13", "driver/libcupti.so.13");
	assert_loads(NULL, "libcupti.so.13\nlibcupti.so.13\n");
}

static void assert_program_loads_its_own(const char *ours, const char *as, const char *setting)
{
	lay_out_libraries();
	copy_standin(ours, as);

	struct command command = laid_out(
		formatted(
			"start gemm=1 cupti_through=%s cupti_subscribe cupti_register cupti_enable"
			" gemm=2 cupti_print",
			require_cuda_file("cuda/newer/libprofiler.so")),
		setting);

	cr_assert_str_eq(run_ok(command).out, "3\n6\ncallbacks=1 records=1 ns=2000\n");
}

Test(cuda_cupti_search, the_program_loads_a_newer_one_than_ours)
{
	assert_program_loads_its_own("libcupti.so.13", "wheel/libcupti.so.13", NULL);
	assert_product_is_timed();
}

Test(cuda_cupti_search, the_program_loads_a_newer_one_than_the_loader_gave_us)
{
	assert_program_loads_its_own("libcupti.so.13", "path/libcupti.so.13",
				     "STANDIN_VISIBLE_CUPTI=[lp]*");
	assert_product_is_timed();
}

Test(cuda_cupti_search, the_program_loads_a_newer_one_than_one_that_refused)
{
	assert_program_loads_its_own("refusing/libcupti.so.13", "wheel/libcupti.so.13", NULL);
	assert_contains(analyze("trace.bin").out, "CUPTI could not start");
}

Test(cuda_cupti_search, the_program_shares_ours_if_it_finds_the_same_file)
{
	expect_output(on_standins("steps", "start cupti_load cupti_is_loaded", LIST(GPU_TIME)),
		      "libcupti.so.13\n");
}
