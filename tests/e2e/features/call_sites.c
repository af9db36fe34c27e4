/* The program prints the line of each call that it makes: main's, solve's, residual's, and that of
 * a function inlined in solve. */
#include "support/installed.h"

#include <stdlib.h>
#include <string.h>

enum {
	IN_MAIN,
	IN_SOLVE,
	IN_RESIDUAL,
	INLINED,
	PLACES
};

static void trace_callers(const char *program, const char *setting, long lines[PLACES])
{
	run_ok(COMMAND(.argv = LIST("cp", program_path(program), "app")));
	char *next = run_both(COMMAND(.argv = LIST("./app"), .env = LIST(setting))).out;
	for (int i = 0; i < PLACES; i++)
		lines[i] = strtol(next, &next, 10);
}

static void assert_place(const cJSON *place, const char *function, long line)
{
	cr_assert_str_eq(json_string(place, "function"), function);
	assert_contains(json_string(place, "file"), "callers.c");
	cr_assert_eq(json_number(place, "line"), line);
}

Test(call_sites, have_function_file_and_line)
{
	for (const char *const *program = LIST("callers", "callers-fixed", "callers-anonymous");
	     *program; program++) {
		long lines[PLACES];
		trace_callers(*program, "DIAGTRACE_BACKTRACE", lines);
		const cJSON *calls = read_calls("trace.bin");
		assert_place(json_at(calls, "0.site"), "residual", lines[IN_RESIDUAL]);
		assert_place(json_at(calls, "1.site"), "inlined_norm", lines[INLINED]);
		cr_assert_null(json_find(calls, "0.stack"));
	}
}

/* As in a program that clang has compiled. */
Test(call_sites, need_no_index_of_addresses)
{
	long lines[PLACES];
	run_ok(COMMAND(.argv = LIST(require_command("objcopy", "binutils"), "-R", ".debug_aranges",
				    program_path("callers"), "unindexed")));
	trace_callers(scratch_path("unindexed"), "DIAGTRACE_BACKTRACE", lines);
	assert_place(json_at(read_calls("trace.bin"), "1.site"), "inlined_norm", lines[INLINED]);
}

Test(call_sites, group_a_profile)
{
	long lines[PLACES];
	trace_callers("callers", "DIAGTRACE_BACKTRACE", lines);
	const char *profile = analyze("profile", "--by", "site", "trace.bin").out;
	assert_contains(profile, formatted("callers.c:%ld)\n", lines[IN_RESIDUAL]));
	assert_contains(profile, " inlined_norm (");
	cr_assert_eq(count_occurrences(profile, "    ddot\n"), 2);
}

Test(call_sites, of_a_stripped_program_are_offsets)
{
	long lines[PLACES];
	trace_callers("callers-stripped", "DIAGTRACE_BACKTRACE", lines);
	cr_assert(cJSON_IsNull(json_at(read_calls("trace.bin"), "0.site.function")));
	assert_contains(analyze("profile", "--by", "site", "trace.bin").out, " app+0x");
}

Test(call_sites, of_a_rebuilt_program_are_not_misread)
{
	for (const char *const *program = LIST("callers", "callers-anonymous"); *program;
	     program++) {
		long lines[PLACES];
		trace_callers(*program, "DIAGTRACE_BACKTRACE", lines);
		run_ok(COMMAND(.argv = LIST("cp", program_path("callers-fixed"), "app")));
		run_ok(COMMAND(.argv = LIST("touch", "-d", "1 minute", "app")));
		struct outcome outcome = analyze("profile", "--by", "site", "trace.bin");
		cr_assert_eq(count_occurrences(outcome.err, "rebuilt or replaced"), 1);
		assert_lacks(outcome.out, "callers.c");
	}
}

Test(call_sites, a_backtrace_keeps_that_many_frames)
{
	long lines[PLACES];
	require_system_file("libunwind.so.8", "libunwind8");
	trace_callers("callers", "DIAGTRACE_BACKTRACE=3", lines);
	const cJSON *stack = json_at(read_calls("trace.bin"), "0.stack");
	cr_assert_eq(cJSON_GetArraySize(stack), 3);
	assert_place(json_at(stack, "0"), "residual", lines[IN_RESIDUAL]);
	assert_place(json_at(stack, "1"), "solve", lines[IN_SOLVE]);
	assert_place(json_at(stack, "2"), "main", lines[IN_MAIN]);
	assert_contains(analyze("calls", "trace.bin").out, "from main (");
}

Test(call_sites, a_backtrace_leaves_the_programs_descriptors_alone)
{
	require_system_file("libunwind.so.8", "libunwind8");
	write_text("data", "untouched");
	struct outcome outcome = run_both(COMMAND(.argv = LIST(program_path("callers"), "data"),
						  .env = LIST("DIAGTRACE_BACKTRACE=8")));
	assert_contains(outcome.out, "moved 0\n");
	cr_assert_str_eq(read_file("data", NULL), "untouched");
	assert_contains(analyze("calls", "trace.bin").out, "from main (");
	cr_assert_gt(cJSON_GetArraySize(json_at(read_calls("trace.bin"), "2.stack")), 2);
}

/* Debian's cblas_srotg is one jump to srotg_. */
Test(call_sites, a_call_that_was_jumped_to_has_no_site)
{
	const char *tester = require_system_file("blas/xscblat1", "libblas-test");
	run_ok(COMMAND(.argv = LIST(tester), .traced = true, .env = reference_backend().env));
	const cJSON *call;
	int jumps = 0;
	cJSON_ArrayForEach(call, read_calls("trace.bin")) {
		if (strcmp(json_string(call, "name"), "srotg") != 0)
			continue;
		cr_assert(cJSON_IsNull(json_at(call, "site.object")));
		cr_assert(cJSON_IsNull(json_at(call, "site.offset")));
		jumps++;
	}
	cr_assert_gt(jumps, 0);
}

/* Counted and not timed, so that a busy machine changes nothing. */
static double instructions_to_name(int sites, const char *debug_flag)
{
	const char *valgrind = require_command("valgrind", "valgrind");
	const char *script =
		"{ echo 'double ddot_(int *, double *, int *, double *, int *), x; int n = 1;'; "
		"seq $0 | sed 's/.*/void f&(void) { ddot_(\\&n, \\&x, \\&n, \\&x, \\&n); }/'; "
		"echo 'int main(void) {'; seq $0 | sed 's/.*/f&();/'; echo '}'; } >app.c && "
		"cc $1 app.c -o app -l:libblas.so.3";

	run_ok(COMMAND(.argv = LIST("sh", "-c", script, formatted("%d", sites), debug_flag)));
	run_ok(COMMAND(.argv = LIST("./app"), .traced = true));

	struct outcome outcome = run_ok(
		COMMAND(.argv = LIST(valgrind, "--tool=callgrind", "--callgrind-out-file=/dev/null",
				     build_path("diag-analyze"), "profile", "--by", "site",
				     "--all")));

	assert_contains(outcome.out, formatted(" f%d (", sites));
	return strtod(rest_of_line(outcome.err, "Collected : "), NULL);
}

Test(call_sites, are_named_in_linear_time)
{
	for (const char *const *flag = LIST("-g", "-g0"); *flag; flag++)
		cr_expect_lt(instructions_to_name(1000, *flag),
			     12 * instructions_to_name(100, *flag), "%s", *flag);
}
