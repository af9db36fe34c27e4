/* `shapes --buckets`, on bench lines with exact times. */
#include "support/analyzer.h"

#define buckets_of(...) \
	run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "shapes", "--buckets", \
				    "calls.log", __VA_ARGS__))) \
		.out

static void write_lines(void)
{
	write_text("calls.log",
		   "diag-bench dgemm --transa N --transb N --m 33 --n 10 --k 1 --alpha 1 --lda 33 "
		   "--ldb 1 --beta 0 --ldc 33  # calls=2 total=1.00us\n"
		   "diag-bench dgemm --transa N --transb N --m 64 --n 10 --k 1 --alpha 2 --lda 900 "
		   "--ldb 7 --beta 1 --ldc 900  # calls=1 total=3.00us\n"
		   "diag-bench dgemm --transa N --transb N --m 65 --n 10 --k 1 --alpha 1 --lda 65 "
		   "--ldb 1 --beta 0 --ldc 65  # calls=1 total=3.50us\n"
		   "diag-bench dgemm --transa N --transb T --m 40 --n 10 --k 1 --alpha 1 --lda 40 "
		   "--ldb 10 --beta 0 --ldc 40  # calls=1 total=2.00us\n"
		   "diag-bench ddot --n 0 --incx 1 --incy 1  # calls=1 total=30ns\n"
		   "diag-bench ddot --n 1 --incx 1 --incy 1  # calls=1 total=20ns\n"
		   "diag-bench ddot --n 2 --incx 1 --incy 1  # calls=1 total=10ns\n");
}

Test(buckets, json_sums_the_sizes_between_two_powers_of_two)
{
	write_lines();
	const cJSON *json = parse_json(buckets_of("--format", "json"));

	cr_assert_eq(cJSON_GetArraySize(json_at(json, "shapes")), 6);
	assert_json(json_at(json, "shapes.0.args"),
		    "{'transa':'N','transb':'N','m':{'min':33,'max':64},'n':{'min':10,'max':10},"
		    "'k':{'min':1,'max':1}}");
	assert_number(json, "shapes.0.calls", 3);
	assert_number(json, "shapes.0.total_ns", 4000);
	cr_assert_float_eq(json_number(json, "shapes.0.gflops"), (2 * 660 + 1280) / 4000.0, 1e-4);
	assert_number(json, "shapes.1.args.m.min", 65);
	assert_string(json, "shapes.2.args.transb", "T");
}

Test(buckets, text_and_csv_give_ranges)
{
	write_lines();
	const char *text = buckets_of("--top", "2");

	assert_contains(text, "dgemm transa=N transb=N m=33..64 n=10 k=1\n");
	assert_contains(text, "dgemm transa=N transb=N m=65 n=10 k=1\n");
	assert_contains(text, "4 more");
	assert_contains(buckets_of("--format", "csv"),
			"\ndgemm,transa=N transb=N m=33..64 n=10 k=1,3,4000,1333,");
}
