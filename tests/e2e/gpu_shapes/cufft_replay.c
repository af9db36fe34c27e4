/* diag-bench on cuFFT's lines. The stand-in aborts unless the arrays cover the plan. */
#include "cuda/cuda_support.h"

#include <string.h>

static const char *standins(void)
{
	require_cuda_file("cuda-shapes/standins/libcufft.so.12");
	return formatted("LD_LIBRARY_PATH=%s:%s", program_path("cuda-shapes/standins"),
			 program_path("cuda"));
}

static struct outcome bench(const char *words)
{
	const char *script = formatted("set -f; exec \"$0\" %s", words);

	return run(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-bench")),
			   .env = LIST(standins()), .traced = true));
}

Test(cufft_replay, a_traced_programs_lines_make_the_same_calls)
{
	require_cuda_file("cuda-shapes/transforms");
	run_ok(COMMAND(.argv = steps("cuda-shapes/transforms", "simple advanced"),
		       .env = LIST(standins()), .traced = true));
	write_text("lines.sh", analyze("bench", "trace.bin").out);
	run(COMMAND(.argv = LIST(build_path("diag-bench"), "-f", "lines.sh", "--iters", "1"),
		    .env = LIST(standins(), "DIAGTRACE_OUTPUT=again.bin"), .traced = true));

	const char *again = analyze("bench", "again.bin").out;
	const cJSON *lines = json_at(analyze_json("bench", "trace.bin"), "bench");
	size_t replayed = 0;

	for (const cJSON *line = lines->child; line; line = line->next) {
		/* One execution has no plan. */
		if (!strstr(json_string(line, "command"), " --n "))
			continue;
		assert_contains(again, json_string(line, "command"));
		replayed++;
	}
	cr_assert_eq(replayed, 9);
}

Test(cufft_replay, the_rate_is_the_conventional_one)
{
	const char *json = bench("cufftExecZ2Z --n 32,32 --howmany 3 --iters 2 --format json").out;

	cr_assert_float_eq(json_number(parse_json(json), "results.0.gflops"),
			   5.0 * 1024 * 10 * 3 / 3000, 0.01);
}

Test(cufft_replay, a_line_that_cufft_cannot_plan_is_refused)
{
	static const char *const cases[][2] = {
		{"cufftExecC2C", "cufftExecC2C needs --n"},
		{"cufftExecC2C --n 2,2,2,2", "up to 3 lengths"},
		{"cufftExecC2C --n 0", "--n: expected"},
		{"cufftExecC2C --n 8 --precision double", "use cufftXtExec"},
		{"cufftXtExec --n 8 --kind r2r", "--kind: expected"},
		{"cufftXtExec --n 8 --precision -1", "--precision: expected"},
		{"cufftExecC2C --n 4,4 --layout 4:9:4x4:2:1", "a multiple of the next"},
		{"cufftExecC2C --n 4,4 --layout 4:4:4x4:0:1", "positive strides"},
		{"cufftExecC2C --n 4 --layout 4:9000000000000000000:1", "impossible size"},
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		assert_refused(bench(cases[i][0]), cases[i][1]);
}

/* Each is built against the toolkit, by the command in its own heading. */
Test(cufft_replay, emitted_programs_make_the_same_calls)
{
	static const char *const cases[][2] = {
		{"cufftXtExec --n 16,32 --howmany 4 --kind r2c --precision half --inplace 1",
		 "cufftXtExec n=[16,32] howmany=4 kind=r2c precision=half inplace=1"},
		{"cufftExecZ2Z --n 6,10 --howmany 3 --layout 6:32:10x10:2:1*3:200:60 --direction 1",
		 "cufftExecZ2Z n=[6,10] layout=6:32:10x10:2:1*3:200:60 direction=1"},
	};

	require_cuda_file("cuda-real/lib/libcufft.so");
	for (size_t i = 0; i < COUNT(cases); i++) {
		const char *name = formatted("%.*s", (int)strcspn(cases[i][0], " "), cases[i][0]);
		const char *source = bench(formatted("%s --emit-c --iters 2", cases[i][0])).out;

		write_text(formatted("%s.c", name), source);
		run_ok(COMMAND(.argv = LIST("sh", "-c", rest_of_line(source, "// Build "))));
		run_ok(COMMAND(.argv = LIST(scratch_path(name)), .env = LIST(standins()),
			       .traced = true));
		assert_count(read_calls("trace.bin"), cases[i][1], 2);
	}
}
