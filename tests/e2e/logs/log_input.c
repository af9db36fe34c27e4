/* What holds for every kind of log, shown on MKL's and on our own bench lines. */
#include "log_support.h"
#include "support/subjects.h"

#include <string.h>

#define MKL_LOG sample_log("mkl")
#define MKL_SCRIPT \
	"diag-bench zaxpy --n 5000000000 --incx 1 --incy -1  # calls=1 total=1.25s unknown=za\n" \
	"diag-bench dpotrf --uplo L --n 120 --lda 128  # calls=1 total=2.50ms\n" \
	"diag-bench dgemm --transa N --transb T --m 70 --n 50 --k 30 --lda 70 --ldb 50 --ldc 70" \
	"  # calls=2 total=42.0us unknown=alpha,beta\n"

Test(log_input, gives_a_ranked_script_and_counts_its_records)
{
	struct outcome outcome = analyze("bench", MKL_LOG);
	cr_assert_eq(outcome.status, 0);
	cr_assert_str_eq(outcome.out, MKL_SCRIPT);
	assert_contains(outcome.err, "5 records used, 0 not understood");
}

Test(log_input, reads_a_log_however_it_was_saved)
{
	static const char *const filters[] = {
		"gzip",
		"sed 's/$/\\r/'",
		"tr '\\n' '\\r'",
		"sed G",
		"printf '\\357\\273\\277'; tail -n +3",
		"sed 's/DGEMM/\\x1b[1;31m&\\x1b[0m/'",
		"sed 's/ /\\xc2\\xa0/g'",
		"sed 's/^/[1,3]<stdout>:/'",
		"sed 's/^/ 12: /'",
		"sed 's/^/[rank0]: 2026-01-31T12:00:00.123Z /'",
		"sed 's/^/worker | /'",
		"head -c 2000000 /dev/zero | tr '\\0' x; echo; cat",
		"head -c 5000 /dev/zero; cat",
		"head -c -1",
	};
	for (size_t i = 0; i < COUNT(filters); i++)
		cr_expect_str_eq(bench_after(filters[i], MKL_LOG).out, MKL_SCRIPT, "after %s",
				 filters[i]);
}

Test(log_input, names_the_cause_when_it_cannot_read_one)
{
	assert_contains(bench_after("iconv -t UTF-16", MKL_LOG).err, "UTF-16");
	assert_contains(bench_after("gzip | head -c -30", MKL_LOG).err, "gzip data is cut short");
	struct outcome outcome = bench_of("nothing to see\n");
	cr_assert_eq(outcome.status, 2);
	assert_contains(outcome.err, "no calls");
}

Test(log_input, says_so_when_a_log_has_no_calls)
{
	struct outcome outcome = bench_after("head -n 2", MKL_LOG);
	cr_assert_eq(outcome.status, 0);
	cr_assert_str_empty(outcome.out);
	assert_contains(outcome.err, "no calls");
}

Test(log_input, gives_the_first_line_that_it_did_not_understand)
{
	struct outcome outcome =
		bench_of("one\r\ntwo\r\n"
			 "MKL_VERBOSE DDOT(4,0x10,1,0x20,1) 1us\r\n"
			 "MKL_VERBOSE DDOT(4,0x10,1,0x2\r\n"
			 "MKL_VERBOSE DDOT(4,0x10,$(reboot),0x20,1) 1us\r\n"
			 "MKL_VERBOSE FFT(dcfi30x30,MKL_VERBOSE FFT(scfi8,desc:0x10)) 9us\r\n");
	cr_assert_str_eq(outcome.out,
			 "diag-bench ddot --n 4 --incx 1 --incy 1  # calls=1 total=1.00us\n");
	assert_contains(outcome.err,
			"1 record used, 3 recognised but not understood (first at line 4)");
}

Test(log_input, shows_outputs_and_times_and_invents_nothing)
{
	const char *log = MKL_LOG;
	const cJSON *calls = read_calls(log);
	cr_assert_eq(cJSON_GetArraySize(calls), 5);
	cr_assert_eq(json_number(calls, "0.duration_ns"), 41200);
	cr_assert_eq(json_number(calls, "3.args.info"), 17);
	cr_assert(cJSON_IsTrue(json_at(calls, "2.query")));
	for (const char *const *path = LIST("0.args.alpha", "0.start_ns", "0.pid", "0.library");
	     *path; path++)
		cr_expect(cJSON_IsNull(json_at(calls, *path)), "%s", *path);

	const cJSON *shapes = analyze_json("shapes", "--select", "dgemm", log);
	cr_assert_float_eq(json_number(shapes, "shapes.0.gflops"), 2 * 2.0 * 70 * 50 * 30 / 42000,
			   1e-4);
	cr_assert_eq(json_number(shapes, "shapes.0.min_ns"), 800);
	assert_contains(analyze(log).out, "MKL 2020.0 Update 2");
}

Test(log_input, shows_no_time_where_a_log_has_none)
{
	bench_of("diag-bench ddot --n 10 --incx 1 --incy 1  # calls=9\n"
		 "diag-bench dgetrf --m 50 --n 50 --lda 50\n");
	cr_assert(
		cJSON_IsNull(json_at(analyze_json("profile", "given.log"), "profile.0.total_ns")));
	const cJSON *shapes = analyze_json("shapes", "given.log");
	cr_assert_str_eq(json_string(shapes, "shapes.0.name"), "dgetrf", "more flops rank higher");
	cr_assert_eq(json_number(shapes, "shapes.1.calls"), 9);
	cr_assert(cJSON_IsNull(json_at(shapes, "shapes.0.gflops")));
	assert_lacks(analyze("given.log").out, "0ns");
}

Test(log_input, reads_its_own_lines_back)
{
	const char *script = "diag-bench cblas_zgemv --layout CblasRowMajor --transa C --m 3 --n 4 "
			     "--alpha 1.5,-2 "
			     "--lda 4 --incx 1 --beta 0,0 --incy 1 --lib '/opt/it'\\''s "
			     "here/libblas.so'  # calls=7 total=11.2ms\n"
			     "diag-bench cublasSscal --n 9 --alpha 0.1 --incx 2 --pointer_mode "
			     "CUBLAS_POINTER_MODE_HOST "
			     "--lib $'/opt/a\\x0ab'  # calls=2 total=3.00us level=3 "
			     "unknown=math_mode,scales device=1.00ms\n";
	cr_assert_str_eq(bench_of(script).out, script);
	cr_assert_str_eq(bench_of(MKL_SCRIPT).out, MKL_SCRIPT);
}

Test(log_input, lets_no_shell_code_through)
{
	struct outcome outcome =
		bench_of("diag-bench ddot --n 4; touch x\n"
			 "diag-bench ddot --n $(touch x)\n"
			 "diag-bench ddot --n 4 --lib `touch x`\n"
			 "# diag-bench ddot --n 5\n"
			 "diag-bench ddot --n 6 --incx 1 --incy 1 --lib '$(touch x)'\n");
	cr_assert_str_eq(outcome.out,
			 "diag-bench ddot --n 6 --incx 1 --incy 1 --lib '$(touch x)'  # calls=1\n");
	assert_contains(outcome.err, "3 recognised but not understood (first at line 1)");
}

Test(log_input, flags_a_last_value_that_may_have_lost_digits)
{
	struct outcome outcome = bench_of("diag-bench dpotrf --uplo L --n 120 --lda 12");
	const char *flagged =
		"diag-bench dpotrf --uplo L --n 120 --lda 12  # calls=1 may_be_cut=1\n";
	cr_assert_str_eq(outcome.out, flagged);
	assert_contains(outcome.err, "line 1 has no newline");
	assert_json(analyze_json("bench", "given.log"), "{'bench': [{'may_be_cut': true}]}");
	assert_json(analyze_json("shapes", "given.log"), "{'shapes': [{'may_be_cut': true}]}");
	assert_json(read_calls("given.log"), "[{'may_be_cut': true}]");
	cr_assert_str_eq(bench_of(flagged).out, flagged);
	assert_lacks(bench_of("diag-bench dpotrf --uplo L --n 12 --lda 12  # calls=2").out,
		     "may_be_cut");
	assert_lacks(bench_of("MKL_VERBOSE DDOT(4,0x10,1,0x20,1) 1us").out, "may_be_cut");
}

Test(log_input, adds_a_log_to_a_trace_and_reads_a_gzipped_trace)
{
	trace_steps("process", "dot=2", "2\n");
	run_ok(COMMAND(.argv = LIST("gzip", "trace.bin")));
	bench_of("diag-bench ddot --n 10 --incx 1 --incy 1  # calls=9\n");
	const cJSON *profile = analyze_json("profile", "trace.bin.gz", "given.log");
	cr_assert_eq(json_number(profile, "profile.0.calls"), 1 + 9);
}

Test(log_input, does_not_write_over_a_log)
{
	bench_of(MKL_SCRIPT);
	cr_assert_eq(analyze("bench", "-o", "given.log", "given.log").status, 2);
	cr_assert_str_eq(read_file("given.log", NULL), MKL_SCRIPT);
}

Test(log_input, lines_of_equal_cost_are_in_the_order_of_their_operand_files)
{
	const char *backwards = "";
	const char *forwards = "";
	for (int i = 1; i <= 12; i++) {
		const char *line = formatted(
			"diag-bench dpotrf --uplo U --n 4 --lda 4 --data /%d.npz  # calls=1\n", i);
		backwards = formatted("%s%s", line, backwards);
		forwards = formatted("%s%s", forwards, line);
	}
	write_text("lines.sh", backwards);
	assert_contains(analyze("bench", "lines.sh").out, forwards);
}
