/* What the reports say of a program that uses many libraries. */
#include <string.h>

#include "support/installed.h"
#include "support/subjects.h"

static void trace_octave(const char *statements)
{
	const char *script = formatted("a = spdiags([-1 2 -1] .* ones(300, 1), [-2 0 2], 300, 300);"
				       "b = a; b(1, 300) = 1; options.v0 = (1:300)'; %s",
				       statements);

	run_ok(COMMAND(.argv = LIST(OCTAVE, "--eval", script), .env = openblas_backend().env,
		       .traced = true));
}

Test(sparse_reports, header_has_the_blas_first_on_one_line)
{
	trace_octave("fft(options.v0); fft(single(options.v0)); chol(a); b \\ options.v0;"
		     "eigs(a, 1, 'lm', options);");

	const char *libraries = strchr(analyze("trace.bin").out, '\n') + 1;
	const char *end = strchr(libraries, '\n');

	cr_assert_eq(strncmp(libraries, "OpenBLAS ", strlen("OpenBLAS ")), 0, "%s", libraries);
	cr_assert_eq(strncmp(end - strlen(" more"), " more\n\n", strlen(" more\n\n")), 0, "%s",
		     libraries);
}

Test(sparse_reports, counted_calls_of_a_solver_are_not_said_to_lack_a_handle)
{
	trace_octave("eigs(b, 1, 'lm', options);");

	const cJSON *groups =
		json_at(analyze_json("profile", "--by", "handle", "trace.bin"), "profile");
	const cJSON *unknown = only_named(groups, "unknown handle (calls that were only counted)");

	only_named(json_at(unknown, "children"), "dnaupd");
	for (const cJSON *group = groups->child; group; group = group->next)
		if (strcmp(json_string(group, "name"), "no handle") == 0)
			assert_lacks(cJSON_PrintUnformatted(group), "dnaupd");
}

Test(sparse_reports, a_factorisation_and_its_nested_calls_go_with_the_handle_that_it_makes)
{
	trace_octave("b(1:40, 1:40) += rand(40); b \\ options.v0;");

	const cJSON *whole =
		only_named(json_at(analyze_json("profile", "."), "profile"), "umfpack_dl_numeric");
	const cJSON *groups = json_at(analyze_json("profile", "--by", "handle", "."), "profile");
	int found = 0;

	cr_assert_gt(calls_named(json_at(whole, "children"), "dgemm"), 0);
	for (const cJSON *group = groups->child; group; group = group->next) {
		const cJSON *calls = json_at(group, "children");

		if (calls_named(calls, "umfpack_dl_numeric") == 0)
			continue;
		found++;
		assert_contains(json_string(group, "name"), "handle 0x");
		cr_assert_eq(calls_named(calls, "umfpack_dl_solve"), 1);
		cr_assert_eq(
			calls_named(json_at(only_named(calls, "umfpack_dl_numeric"), "children"),
				    "dgemm"),
			calls_named(json_at(whole, "children"), "dgemm"));
	}
	cr_assert_eq(found, 1);
}
