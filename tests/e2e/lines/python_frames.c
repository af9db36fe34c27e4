/* The user's line in Python, against what sys._getframe says in each release. */
#include <string.h>

#include "support/fast_calls.h"
#include "support/installed.h"
#include "support/summaries.h"

#define MOST_LENGTHS 2048

static const char *release(const char *version)
{
	return require_cached(formatted("python-%s/bin/python", version), "extra");
}

static struct command python_command(const char *python, const char *const *arguments)
{
	/* The debug allocator overwrites what is freed, so that reading it would show. */
	const char *const *env =
		EXTENDED(reference_backend().env, "PYTHONMALLOC=debug", "DIAGTRACE_OUTPUT=traces/",
			 formatted("PYTHONPATH=%s:%s", script_path("lines", ""),
				   script_path("lines", "site-packages")));

	return COMMAND(.argv = joined_lists(LIST(python, "-B"), arguments), .env = env,
		       .traced = true);
}

static struct command cases(const char *python, const char *const *names)
{
	return python_command(python, joined_lists(LIST(script_path("lines", "frames.py")), names));
}

/* Gives the program's output, which says where each length of call is made. */
static const cJSON *witnessed(struct command command)
{
	run_ok(COMMAND(.argv = LIST("rm", "-rf", "traces")));
	make_folder("traces");

	struct outcome outcome = run_ok(command);

	cr_assert_str_empty(outcome.err);
	return parse_json_lines(outcome.out);
}

static void assert_source(const cJSON *actual, const cJSON *expected, int length)
{
	cr_assert(cJSON_Compare(actual, expected, true), "call %d is from %s, not %s", length,
		  cJSON_PrintUnformatted(expected), actual ? cJSON_PrintUnformatted(actual) : "");
}

/* Calls of length 0 are not checked. */
static void assert_as_witnessed(struct command command)
{
	const cJSON *expected[MOST_LENGTHS] = {NULL};
	bool was_seen[MOST_LENGTHS] = {false};
	const cJSON *statements = witnessed(command);
	const cJSON *calls = read_own_calls("traces");
	const cJSON *item;

	cr_assert_gt(cJSON_GetArraySize(statements), 0);
	cJSON_ArrayForEach(item, statements) {
		cr_assert_lt(json_number(item, "n"), MOST_LENGTHS);
		expected[(int)json_number(item, "n")] = json_at(item, "source");
	}
	cJSON_ArrayForEach(item, calls) {
		int length = (int)json_number(item, "args.n");

		cr_assert(length == 0 || (length < MOST_LENGTHS && expected[length]));
		if (length > 0)
			assert_source(json_find(item, "source"), expected[length], length);
		was_seen[length] = true;
	}
	for (int length = 1; length < MOST_LENGTHS; length++)
		cr_assert(was_seen[length] || !expected[length], "call %d is missing", length);
}

static void check_release(const char *python)
{
	assert_as_witnessed(cases(python, LIST("functions", "generators", "libraries", "imports",
					       "strings", "names", "reused_code")));
	assert_as_witnessed(cases(python, LIST("threads")));
	assert_as_witnessed(cases(python, LIST("fork")));
	assert_as_witnessed(cases(python, LIST("shutdown")));
	assert_as_witnessed(
		python_command(python, LIST("-c", "import library, threading\n"
						  "from witness import ddot, here\n"
						  "def f(): ddot(*here())\n"
						  "ddot(*here())\n"
						  "library.call(3, ddot, *here())\n"
						  "library.call(3, f)\n"
						  "threading.Thread(target=f).start()")));
}

#define RELEASE_TEST(name, version) \
	Test(python_frames, name) \
	{ \
		check_release(release(version)); \
	}

RELEASE_TEST(release_3_9, "3.9")
RELEASE_TEST(release_3_10, "3.10")
RELEASE_TEST(release_3_11, "3.11")
RELEASE_TEST(release_3_12, "3.12")
RELEASE_TEST(release_3_13, "3.13")
RELEASE_TEST(release_3_13_free_threaded, "3.13t")
RELEASE_TEST(release_3_14, "3.14")
RELEASE_TEST(release_3_14_free_threaded, "3.14t")
RELEASE_TEST(release_3_15, "3.15")

Test(python_frames, the_systems_release)
{
	check_release(debian_python());
}

Test(python_frames, an_unknown_release_keeps_the_native_site)
{
	int made = cJSON_GetArraySize(witnessed(cases(release("3.8"), LIST("generators"))));
	const cJSON *calls = read_own_calls("traces");
	const cJSON *lines = json_at(analyze_json("lines", "traces"), "lines");
	const cJSON *call;

	cr_assert_eq(cJSON_GetArraySize(calls), made);
	cJSON_ArrayForEach(call, calls)
		assert_unknown(call, "source");
	cr_assert_eq(cJSON_GetArraySize(lines), 1);
	assert_json(json_at(lines, "0"), formatted("{'language': 'native', 'calls': %d}", made));
	assert_contains(json_string(lines, "0.function"), "ffi");
}

/* multiprocessing starts it with a `python -c` of its own. */
Test(python_frames, a_spawned_worker_with_no_frame_of_the_users_has_the_innermost)
{
	assert_as_witnessed(python_command(
		debian_python(),
		LIST("-c", "import library, multiprocessing\n"
			   "start = multiprocessing.get_context('spawn').Process\n"
			   "start(target=library.call_with_no_user, args=[1]).start()")));
}

/* The case makes three calls in turn, 500 times, from one native site. */
static void assert_lines_of_repeats(const char *input, const cJSON *statements)
{
	const cJSON *lines = json_at(analyze_json("lines", input), "lines");
	const cJSON *line;

	cr_assert_eq(cJSON_GetArraySize(lines), 3);
	cJSON_ArrayForEach(line, lines) {
		int length = (int)json_number(line, "shapes.0.args.n");
		const cJSON *source = json_at(cJSON_GetArrayItem(statements, length - 1), "source");

		assert_json(line, cJSON_PrintUnformatted(source));
		assert_number(line, "calls", 500);
		assert_number(line, "shapes.0.calls", 500);
	}
}

Test(python_frames, repeated_calls_keep_their_lines_on_the_fast_path_and_after_reduce)
{
	struct command command = cases(debian_python(), LIST("repeats"));
	const cJSON *statements = witnessed(command);

	assert_lines_of_repeats("traces", statements);
	cr_assert_eq(analyze("reduce", "-o", "reduced", "traces").status, 0);
	assert_lines_of_repeats("reduced", statements);
	/* A BLAS that is loaded later has the tracer time itself with SIGTRAP blocked. */
	command.argv = joined_lists(LIST("/lib64/ld-linux-x86-64.so.2", "--preload", NETLIB_BLAS),
				    command.argv);
	assert_takes_fast_path(command, 500);
}

Test(python_frames, a_summary_keeps_the_lines)
{
	struct command command = cases(debian_python(), LIST("repeats"));

	command.env = EXTENDED(command.env, SUMMARY);
	assert_lines_of_repeats("traces", witnessed(command));
}

Test(python_frames, openmp_workers_take_the_starters_line_only_where_it_is_certain)
{
	const cJSON *statements =
		witnessed(python_command(debian_python(), LIST(script_path("lines", "openmp.py"),
							       program_path("parallel-dots.so"))));
	const cJSON *calls = read_own_calls("traces");
	const cJSON *statement;

	cr_assert_eq(cJSON_GetArraySize(statements), 4);
	cJSON_ArrayForEach(statement, statements) {
		int length = (int)json_number(statement, "n");
		const cJSON *team = select_calls(calls, formatted("cblas_ddot n=%d", length));
		const cJSON *call;
		int with_line = 0;

		cr_assert_eq(cJSON_GetArraySize(team), 3);
		cJSON_ArrayForEach(call, team) {
			if (!cJSON_IsObject(json_find(call, "source")))
				continue;
			assert_source(json_at(call, "source"), json_at(statement, "source"),
				      length);
			with_line++;
		}
		/* While two regions run, only the thread that started each has a line. */
		cr_assert_eq(with_line, length <= 2 ? 3 : 1);
	}
	assert_count(calls, "cblas_ddot n=3", 1);
	assert_unknown(select_calls(calls, "cblas_ddot n=3"), "0.source");
}

/* Importing SciPy runs strings, generators and deep stacks of imports. */
Test(python_frames, samples_of_an_import_belong_to_the_users_line)
{
	write_text("fit.py", "import numpy, scipy.fft, scipy.linalg\n");
	cr_assert_eq(analyze("run", "--", debian_python(), "fit.py").status, 0);

	const cJSON *lines = json_at(analyze_json("lines", "trace.bin"), "lines");

	if (strstr(analyze("report", "--all", "trace.bin").out, "forbids reading"))
		skip_as_expected(KERNEL_LIMIT, "a process may not read its child's memory");
	cr_assert_eq(cJSON_GetArraySize(lines), 1, "%s", analyze("lines", "trace.bin").out);
	assert_string(lines, "0.file", scratch_path("fit.py"));
	assert_number(lines, "0.line", 1);
	cr_assert_gt(json_number(lines, "0.wall_ns"), 0);
}

/* Each piece of code is freed as soon as it has run, and another string takes the place of its
 * name. */
Test(python_frames, samples_take_no_name_from_code_that_was_freed)
{
	write_text("fit.py",
		   "code = compile('sum(range(200))', 'any', 'exec')\n"
		   "codes = [code.replace(co_filename=f'made{i}') for i in range(200000)]\n"
		   "kept = []\n"
		   "while codes:\n"
		   "    exec(codes.pop())\n"
		   "    kept.append(f'junk{len(codes)}')\n");
	cr_assert_eq(analyze("run", "--", debian_python(), "fit.py").status, 0);

	if (strstr(analyze("report", "--all", "trace.bin").out, "forbids reading"))
		skip_as_expected(KERNEL_LIMIT, "a process may not read its child's memory");

	const cJSON *lines = json_at(analyze_json("lines", "trace.bin"), "lines");

	cr_assert_gt(cJSON_GetArraySize(lines), 0);
	for (const cJSON *line = lines->child; line; line = line->next) {
		const char *file = cJSON_GetStringValue(json_at(line, "file"));

		cr_assert(strstr(file, "fit.py") || strstr(file, "made"), "%s", file);
	}
}
