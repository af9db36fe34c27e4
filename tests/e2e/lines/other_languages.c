/* The user's line in R, Octave, Julia and compiled programs. In each program the first dimension of
 * a call is the number of the line that makes it. */
#include "support/installed.h"
#include "support/subjects.h"

struct place {
	int line;
	const char *function;
};

#define PLACES(...) ((const struct place[]){__VA_ARGS__, {0}})

static int first_dimension(const cJSON *call)
{
	return (int)json_number(call, json_find(call, "args.m") ? "args.m" : "args.n");
}

static cJSON *own_calls_of(const char *const *argv)
{
	run_ok(COMMAND(.argv = argv, .env = reference_backend().env, .traced = true,
		       .timeout_s = 180));
	return read_own_calls("trace.bin");
}

/* Each call must be from one of the places, and each place must make a call. Without a `file`, the
 * calls must have no line either. */
static void assert_places(const cJSON *calls, const char *language, const char *file,
			  const struct place *places)
{
	int matched = 0;

	for (const struct place *place = places; place->line; place++) {
		const char *where = file ? formatted("'file': '%s', 'line': %d", file, place->line)
					 : "'file': null, 'line': null";
		int before = matched;
		const cJSON *call;

		cJSON_ArrayForEach(call, calls) {
			if (first_dimension(call) != place->line)
				continue;
			assert_json(json_at(call, "source"),
				    formatted("{%s, 'function': '%s', 'language': '%s'}", where,
					      place->function, language));
			matched++;
		}
		cr_assert_gt(matched, before, "line %d made no call", place->line);
	}
	cr_assert_eq(matched, cJSON_GetArraySize(calls));
}

#define R_FUNCTIONS \
	{6, "fit"}, {7, "fit"}, {12, "<top level>"}, {16, "FUN"}, {18, "predict"}, \
		{23, "compiled"}, \
	{ \
		24, "compiled" \
	}

Test(other_languages, r_has_lines_where_it_keeps_source_references)
{
	const char *script = script_path("lines", "model.R");
	const char *source = formatted("source('%s', keep.source = TRUE)", script);

	assert_places(own_calls_of(LIST(RSCRIPT, "-e", source)), "r", script,
		      PLACES(R_FUNCTIONS, {28, "<top level>"}));
}

Test(other_languages, r_has_only_functions_under_plain_rscript)
{
	assert_places(own_calls_of(LIST(RSCRIPT, script_path("lines", "model.R"))), "r", NULL,
		      PLACES(R_FUNCTIONS, {28, "solve"}));
}

Test(other_languages, r_names_the_innermost_call_that_the_top_level_wrote)
{
	write_text("nested.R", "x <- try(solve(diag(2)))\n"
			       "x <- tryCatch(print(chol(diag(3))), error = identity)\n"
			       "x <- system.time(suppressWarnings(svd(diag(4))))\n");
	assert_places(own_calls_of(LIST(RSCRIPT, "nested.R")), "r", NULL,
		      PLACES({2, "solve"}, {3, "chol"}, {4, "svd"}));
}

/* With only the option set, R numbers the lines from the start of each expression. */
Test(other_languages, r_takes_no_line_from_a_reference_without_a_file)
{
	write_text("model.R", formatted("options(keep.source = TRUE); %s",
					read_file(script_path("lines", "model.R"), NULL)));
	assert_places(own_calls_of(LIST(RSCRIPT, "model.R")), "r", NULL,
		      PLACES(R_FUNCTIONS, {28, "solve"}));
}

Test(other_languages, octave)
{
	const char *script = script_path("lines", "model.m");

	assert_places(own_calls_of(LIST(OCTAVE, script)), "octave", script,
		      PLACES({4, "fit"}, {6, "fit"}, {8, "fit"}, {11, "<top level>"},
			     {12, "<anonymous>"}, {15, "<top level>"}));
}

Test(other_languages, octave_is_not_asked_once_it_is_destroyed)
{
	struct outcome outcome =
		run_both(COMMAND(.argv = LIST(OCTAVE, "--eval", "disp(1)"),
				 .env = EXTENDED(reference_backend().env, "MALLOC_PERTURB_=165",
						 formatted("LD_PRELOAD=%s",
							   program_path("libdot-at-exit.so")))));

	cr_assert_str_eq(outcome.out, "1\n4\n");
	cr_assert_eq(own_calls("trace.bin", "ddot"), 1);
}

Test(other_languages, octave_survives_naming_its_own_functions)
{
	struct outcome outcome = run_both_with_messages(
		COMMAND(.argv = LIST(OCTAVE, "--eval", "f = @(x) x + 1; disp(f(1))"),
			.env = LIST("DIAGTRACE_FUNCTIONS=octave::call_stack::*,std::*,fflush")));

	cr_assert_str_eq(outcome.out, "2\n");
	cr_assert_gt(own_calls("trace.bin", "fflush"), 0);
}

static cJSON *julias_calls(const char *argument, const char *expression)
{
	cJSON *calls = own_calls_of(LIST(require_cached("julia/bin/julia", "extra"),
					 "--startup-file=no", argument, expression));

	/* At start-up Julia probes its BLAS's conventions, on at most one element. */
	while (json_number(calls, "0.args.n") <= 1)
		cJSON_DeleteItemFromArray(calls, 0);
	return calls;
}

Test(other_languages, julia)
{
	const char *script = script_path("lines", "model.jl");

	assert_places(julias_calls(script, NULL), "julia", script,
		      PLACES({5, "inlined"}, {7, "fit"}, {9, "fit"}, {12, "top-level scope"},
			     {13, "in_task"}, {16, "top-level scope"}));
}

Test(other_languages, julia_from_the_command_line)
{
	assert_places(julias_calls("-e", "\n\n\n\nones(5, 4) * ones(4, 4)\n"
					 "fit() = ones(6, 4) * ones(4, 4)\n"
					 "fit()"),
		      "julia", "none", PLACES({5, "top-level scope"}, {6, "fit"}));
}

Test(other_languages, c_has_lines_from_debug_information_and_otherwise_functions)
{
	assert_places(own_calls_of(LIST(program_path("compiled"))), "native",
		      script_path("lines", "compiled.c"),
		      PLACES({10, "inlined"}, {15, "fit"}, {22, "main"}));
	assert_places(own_calls_of(LIST(program_path("compiled-no-debug"))), "native", NULL,
		      PLACES({10, "fit"}, {15, "fit"}, {22, "main"}));
}

Test(other_languages, a_stripped_program_has_a_row_for_each_site)
{
	const cJSON *line;

	own_calls_of(LIST(program_path("compiled-stripped")));

	const cJSON *lines = json_at(analyze_json("lines", "trace.bin"), "lines");

	cr_assert_eq(cJSON_GetArraySize(lines), 3);
	cJSON_ArrayForEach(line, lines) {
		assert_json(line, "{'file': null, 'line': null, 'calls': 1}");
		assert_contains(json_string(line, "function"), "compiled-stripped+0x");
	}
}

Test(other_languages, fortran_has_lines_from_debug_information_and_otherwise_functions)
{
	const struct place *places = PLACES({7, "model::fit"}, {14, "MAIN__"});

	assert_places(own_calls_of(LIST(program_path("fortran-lines"))), "native",
		      script_path("lines", "compiled.F90"), places);
	assert_places(own_calls_of(LIST(program_path("fortran-lines-no-debug"))), "native", NULL,
		      places);
}
