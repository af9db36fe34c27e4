/* A program's bench lines, run under the tracer, make the calls that the program made. */
#include <stdlib.h>
#include <string.h>

#include "support/installed.h"

/* Each distinct call as its name and arguments, sorted. */
static char **calls_in(const char *folder, size_t *count)
{
	const cJSON *lines = json_at(analyze_json("bench", folder), "bench");
	const cJSON *line;
	char **calls = calloc((size_t)cJSON_GetArraySize(lines) + 1, sizeof *calls);

	*count = 0;
	cJSON_ArrayForEach(line, lines)
		calls[(*count)++] = formatted("%s %s", json_string(line, "name"),
					      cJSON_PrintUnformatted(json_at(line, "args")));
	qsort(calls, *count, sizeof *calls, by_text);
	return calls;
}

/* The replay's trace also has the calls that prepared the operands. */
static void check_round_trip(struct command program, size_t fewest_lines)
{
	static int round;
	const char *first = formatted("program%d", ++round);
	const char *second = formatted("replay%d", round);

	make_folder(first);
	make_folder(second);
	program.env = EXTENDED(program.env, "DIAGTRACE_LEVELS=1");
	program.folder = first;
	program.traced = true;
	run_ok(program);
	run_ok(COMMAND(.argv = LIST(build_path("diag-bench"), "-f", "-", "--all", "--iters", "1",
				    "--warmup", "0"),
		       .input = analyze("bench", first).out, .env = program.env, .folder = second,
		       .traced = true));

	size_t made_count;
	size_t replayed_count;
	char **made = calls_in(first, &made_count);
	char **replayed = calls_in(second, &replayed_count);

	cr_expect(made_count >= fewest_lines, "%s: only %zu lines", program.argv[0], made_count);
	for (size_t i = 0; i < made_count; i++)
		if (!bsearch(&made[i], replayed, replayed_count, sizeof *replayed, by_text))
			cr_expect_fail("not replayed: %s", made[i]);
	free(made);
	free(replayed);
}

static void check_python(const char *python, const char *const *env)
{
	check_round_trip(
		COMMAND(.argv = LIST(python, script_path("real", "linalg.py")), .env = env), 10);
	check_round_trip(
		COMMAND(.argv = LIST(python, script_path("real", "solvers.py")), .env = env), 100);
}

Test(bench_round_trip, debians_numpy_and_scipy)
{
	check_python(debian_python(), reference_backend().env);
}

Test(bench_round_trip, numpy_and_scipy_from_pypi)
{
	check_python(require_cached("venv/bin/python", "test"), LIST("OPENBLAS_NUM_THREADS=1"));
}

static void check_r(const char *script, size_t fewest_lines)
{
	check_round_trip(COMMAND(.argv = LIST(RSCRIPT, script_path("real", script)),
				 .env = reference_backend().env),
			 fewest_lines);
}

Test(bench_round_trip, r)
{
	check_r("linalg.R", 4);
	check_r("solvers.R", 20);
}

static void check_octave(const char *script, size_t fewest_lines)
{
	check_round_trip(COMMAND(.argv = LIST(OCTAVE, script_path("real", script)),
				 .env = openblas_backend().env),
			 fewest_lines);
}

Test(bench_round_trip, octave)
{
	check_octave("linalg.m", 4);
	check_octave("solvers.m", 50);
}

static const char *tester_file(const char *name)
{
	return require_system_file(formatted("blas/%s", name), "libblas-test");
}

/* Every option, but one size and scalar: the whole input makes over half a million lines. A count
 * is in column 1 of its line, and a list of values is on the next. */
static const char *shortened(const char *name)
{
	char *input = read_file(tester_file(name), NULL);

	for (char *line = input, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		if (strstr(line, "TO TEST ERROR EXITS"))
			*line = 'F';
		if (strstr(line, "NUMBER OF VALUES OF")) {
			bool is_stride = strstr(line, "INCX") != NULL;
			bool is_scalar = strstr(line, "ALPHA") || strstr(line, "BETA");

			*line = '1';
			if (!is_scalar)
				end[1] = is_stride ? '2' : strstr(line, "OF K") ? '1' : '5';
		}
		*end = '\n';
	}
	return input;
}

static void check_tester(const char *tester, const char *input)
{
	check_round_trip(COMMAND(.argv = LIST(tester_file(tester)), .input = input,
				 .env = reference_backend().env),
			 20);
}

Test(bench_round_trip, netlib_blas_and_cblas_testers)
{
	for (const char *precision = "sdcz"; *precision; precision++) {
		check_tester(formatted("xblat1%c", *precision), NULL);
		check_tester(formatted("x%ccblat1", *precision), NULL);
		for (int level = 2; level <= 3; level++) {
			check_tester(formatted("xblat%d%c", level, *precision),
				     shortened(formatted("%cblat%d.in", *precision, level)));
			check_tester(formatted("x%ccblat%d", *precision, level),
				     shortened(formatted("%cin%d", *precision, level)));
		}
	}
}
