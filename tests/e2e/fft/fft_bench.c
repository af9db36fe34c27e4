/* Repeating transforms with diag-bench. */
#include "support/analyzer.h"
#include "support/replays.h"

#define QUICKLY " --flags FFTW_ESTIMATE --iters 1"

static void assert_all_pass(const char *options, int count)
{
	struct outcome ran = run_line(
		formatted("diag-bench -f lines --verify --iters 1 --format json %s", options));
	cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
	const cJSON *results = json_at(parse_json(ran.out), "results");
	cr_assert_eq(cJSON_GetArraySize(results), count, "%s", ran.out);
	const cJSON *result;
	cJSON_ArrayForEach(result, results)
		assert_json(result, "{'verify':'passed','fallback':false}");
}

static void write_lines_of(const char *choice)
{
	run_ok(COMMAND(.argv = LIST(program_path("fft-plans"), choice), .traced = true));
	write_text("lines", output_of("bench", "trace.bin"));
}

Test(fft_bench, traced_lines_run_and_verify)
{
	write_lines_of("common");
	assert_all_pass("", 6);
	write_lines_of("rare");
	assert_all_pass("--guard", 5);
	const char *line = run_line("grep FFTW_UNALIGNED lines").out;
	assert_contains(line, " --flags 'FFTW_ESTIMATE|FFTW_UNALIGNED' ");
	cr_assert_eq(run_line(line).status, 0);
}

Test(fft_bench, fftw_is_compared_with_mkl)
{
	const char *mkl = MKL_FILE("libmkl_rt.so");
	write_lines_of("common");
	assert_all_pass(formatted("--threads 1 --lib libfftw3.so.3 --lib %s", mkl), 12);
}

Test(fft_bench, random_transforms_agree_with_their_definitions)
{
	static const char *const kinds[] = {"c2c", "c2c --sign backward", "r2c", "c2r", "r2r"};
	static const char *const r2r[] = {"R2HC",    "HC2R",	"DHT",	   "REDFT00",
					  "REDFT01", "REDFT10", "REDFT11", "RODFT00",
					  "RODFT01", "RODFT10", "RODFT11"};
	const int count = 110;
	const char *lines = "";
	unsigned seed = 1;
	leave_out_of_quick_tier();
	for (int i = 0; i < count; i++) {
		const char *lengths = formatted("%d", 2 + rand_r(&seed) % 12);
		const char *names = r2r[i / 5 % 11];
		for (int more = rand_r(&seed) % 3; more > 0; more--) {
			lengths = formatted("%s,%d", lengths, 2 + rand_r(&seed) % 6);
			names = formatted("%s,%s", names, r2r[rand_r(&seed) % 11]);
		}
		int bits = rand_r(&seed);
		lines = formatted("%sdiag-bench %s_execute --n %s --howmany %d --inplace %d --kind "
				  "%s --r2r %s" QUICKLY "\n",
				  lines, bits & 1 ? "fftwf" : "fftw", lengths, 1 + bits / 4 % 3,
				  bits / 2 % 2, kinds[i % 5], i % 5 == 4 ? names : "none");
	}
	write_text("lines", lines);
	assert_all_pass("--guard", count);
}

Test(fft_bench, a_wrong_library_fails_verification)
{
	struct outcome ran = run_line(
		formatted("diag-bench fftw_execute --n 2 --verify --format json --lib %s" QUICKLY,
			  program_path("fft-wrong/libfftw3.so.3")));
	cr_assert_eq(ran.status, 1, "%s", ran.err);
	assert_contains(json_string(parse_json(ran.out), "results.0.verify_message"),
			"2 of 2 results");
}

Test(fft_bench, the_emitted_program_gives_the_same_results)
{
	static const char *const cases[][2] = {
		{"fftwf_execute_dft_c2r", "--n 6,10 --howmany 2 --inplace 1"},
		{"fftw_execute_r2r", "--n 5,7 --r2r REDFT10,DHT --nthreads 2"},
		{"dfftw_execute",
		 "--n 8 --howmany 2 --sign backward --layout 'split:8:-1:2*2:8:16'"},
	};
	leave_out_of_quick_tier();
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		const char *line = formatted("diag-bench %s %s" QUICKLY, cases[i][0], cases[i][1]);
		const cJSON *ran = parse_json(run_line(formatted("%s --format json", line)).out);
		assert_contains(run_emitted(line, cases[i][0]).out,
				formatted("checksum=%s\n", json_string(ran, "results.0.checksum")));
	}
}

Test(fft_bench, flags_combine_by_name_or_as_a_number)
{
	static const struct {
		const char *given;
		const char *shown;
		unsigned bits; /* as in fftw3.h */
	} cases[] = {
		{"'FFTW_UNALIGNED|FFTW_ESTIMATE'", "'FFTW_ESTIMATE|FFTW_UNALIGNED'", 64 | 2},
		{"65", "'FFTW_ESTIMATE|FFTW_DESTROY_INPUT'", 64 | 1},
		{"'FFTW_ESTIMATE|131072'", "'FFTW_ESTIMATE|131072'", 64 | 131072},
	};
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		const char *program =
			run_line(formatted("diag-bench fftw_execute --n 8 --flags %s --emit-c",
					   cases[i].given))
				.out;
		assert_contains(program, formatted("--flags %s", cases[i].shown));
		assert_contains(program, formatted(" %uU)", cases[i].bits));
	}
}

Test(fft_bench, a_bad_line_is_refused_with_its_cause)
{
	static const char *const cases[][2] = {
		{"", "needs --n"},
		{"--n 8x8", "--n: expected"},
		{"--n 0", "--n: expected"},
		{"--n 2,2,2,2,2,2,2,2,2", "--n: expected"},
		{"--n 4000000000,4000000000", "impossible size"},
		{"--n 8 --howmany -1", "--howmany: expected"},
		{"--n 8 --flags 'FFTW_ESTIMATE|'", "--flags"},
		{"--n 8 --flags 'FFTW_ESTIMATE|FFTW_QUICK'", "--flags"},
		{"--n 8 --kind 'c2c|r2c'", "--kind"},
		{"--n 8 --kind 9", "--kind: expected"},
		{"--n 8 --kind r2c --sign backward", "always forward"},
		{"--n 8 --kind r2r", "needs --r2r"},
		{"--n 8,8 --kind r2r --r2r DHT", "a kind for each dimension"},
		{"--n 8 --layout 8:1", "--layout: expected"},
		{"--n 16 --layout 8:1:1", "other sizes"},
		{"--n 8 --layout 8:9000000000000000000:1", "impossible size"},
	};
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
		assert_refused(run_line(formatted("diag-bench fftw_execute %s", cases[i][0])),
			       cases[i][1]);
}
