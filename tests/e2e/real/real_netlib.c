/* Netlib's own testers of BLAS, CBLAS and LAPACK. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/installed.h"

static const char precisions[] = "sdcz";

static const char *blas_file(const char *name)
{
	return require_system_file(formatted("blas/%s", name), "libblas-test");
}

static const char *lapack_file(const char *name)
{
	return require_system_file(formatted("lapack/%s", name), "liblapack-test");
}

static char *line_with(char *text, const char *part)
{
	char *line = strstr(text, part);

	cr_assert(line, "no \"%s\" in:\n%s", part, text);
	while (line && line > text && line[-1] != '\n')
		line--;
	return line;
}

static char *without_timings(char *text)
{
	for (char *timing; (timing = strstr(text, "Total time used"));) {
		const char *end = strchrnul(timing, '\n');

		memmove(timing, end, strlen(end) + 1);
	}
	return text;
}

/* Like run_both, for a tester that prints its own times or writes its results to a file. The
 * trace is left in the folder "traced". */
static char *run_tester(const char *tester, const char *input, struct backend backend,
			const char *results_file)
{
	static const char *const folders[] = {"untraced", "traced"};
	char *results[2];

	for (int traced = 0; traced < 2; traced++) {
		make_folder(folders[traced]);

		struct outcome outcome = run_ok(COMMAND(.argv = LIST(tester), .env = backend.env,
							.input = input, .folder = folders[traced],
							.traced = traced, .timeout_s = 300));
		const char *written =
			results_file
				? read_file(formatted("%s/%s", folders[traced], results_file), NULL)
				: "";

		results[traced] =
			without_timings(formatted("%s%s%s", outcome.out, outcome.err, written));
	}
	cr_assert(strcmp(results[0], results[1]) == 0, "%s differs\nuntraced:\n%s\ntraced:\n%s",
		  tester, results[0], results[1]);
	return results[1];
}

/* Reads lines like " DGEMM  PASSED THE COMPUTATIONAL TESTS ( 17496 CALLS)". The CBLAS testers
 * print two for each function, one per layout. */
static cJSON *printed_counts(char *results)
{
	cJSON *counts = cJSON_CreateObject();
	char *rest;

	for (char *line = strtok_r(results, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		const char *count = strchr(line, '(');
		char *name = line + strspn(line, " ");

		if (!count || !strstr(line, "COMPUTATIONAL TESTS"))
			continue;
		name[strcspn(name, " ")] = '\0';
		for (char *letter = name; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);

		cJSON *total = cJSON_GetObjectItem(counts, name);

		if (!total)
			total = cJSON_AddNumberToObject(counts, name, 0);
		cJSON_SetNumberHelper(total, cJSON_GetNumberValue(total) + strtod(count + 1, NULL));
	}
	return counts;
}

/* The checks of error exits make calls that the tester leaves out of its counts. */
static void check_counts(const char *tester, const char *input_name, struct backend backend,
			 const char *results_file)
{
	char *input = read_file(blas_file(input_name), NULL);
	size_t functions = count_occurrences(input, "PUT F FOR NO TEST");

	*line_with(input, "T TO TEST ERROR EXITS") = 'F';

	const cJSON *counts =
		printed_counts(run_tester(blas_file(tester), input, backend, results_file));
	const cJSON *profile = json_at(analyze_json("profile", "traced/trace.bin"), "profile");
	const cJSON *count;

	cr_assert(functions > 0 && (size_t)cJSON_GetArraySize(counts) == functions,
		  "%s tests %zu functions but printed %s", tester, functions, cJSON_Print(counts));
	cJSON_ArrayForEach(count, counts) {
		double traced = calls_named(profile, count->string);

		cr_expect(traced == count->valuedouble, "%s: %s printed %g, the profile has %g",
			  count->string, tester, count->valuedouble, traced);
	}
	cr_assert_eq((size_t)cJSON_GetArraySize(profile), functions);
}

static void check_blas_counts(struct backend backend)
{
	for (const char *precision = precisions; *precision; precision++)
		for (int level = 2; level <= 3; level++)
			check_counts(formatted("xblat%d%c", level, *precision),
				     formatted("%cblat%d.in", *precision, level), backend,
				     formatted("%cblat%d.out", *precision, level));
	assert_contains(analyze("sysinfo", "traced/trace.bin").out, backend.blas);
}

Test(real_netlib, blas_testers_counts_equal_the_profile_on_reference_blas)
{
	check_blas_counts(reference_backend());
}

Test(real_netlib, blas_testers_counts_equal_the_profile_on_openblas)
{
	check_blas_counts(openblas_backend());
}

Test(real_netlib, blas_testers_counts_equal_the_profile_on_blis)
{
	check_blas_counts(blis_backend());
}

Test(real_netlib, cblas_testers_counts_equal_the_profile)
{
	for (const char *precision = precisions; *precision; precision++)
		for (int level = 2; level <= 3; level++)
			check_counts(formatted("x%ccblat%d", *precision, level),
				     formatted("%cin%d", *precision, level), reference_backend(),
				     NULL);
}

/* Level 1 has every kind of result: integer, real and complex, in both precisions. */
Test(real_netlib, level_1_testers_print_the_same)
{
	for (const char *precision = precisions; *precision; precision++) {
		const char *tester = blas_file(formatted("xblat1%c", *precision));
		const char *results = run_tester(tester, NULL, reference_backend(), NULL);
		const cJSON *profile = analyze_json("profile", "traced/trace.bin");

		assert_lacks(results, "FAIL");
		cr_expect_eq((size_t)cJSON_GetArraySize(json_at(profile, "profile")),
			     count_occurrences(results, "Test of subprogram"), "%s", results);
	}
}

/* The tester replaces xerbla with its own, which the library must still reach. */
Test(real_netlib, blas_error_exits_pass)
{
	const char *results =
		run_tester(blas_file("xblat3d"), read_file(blas_file("dblat3.in"), NULL),
			   reference_backend(), "dblat3.out");

	cr_assert_eq(count_occurrences(results, "PASSED THE TESTS OF ERROR-EXITS"),
		     count_occurrences(results, "PASSED THE COMPUTATIONAL TESTS"));
	assert_contains(results, "DGEMM  PASSED THE TESTS OF ERROR-EXITS");
}

static void check_lapack_tester(const char *tester, const char *input, const char *function)
{
	const char *results = run_tester(lapack_file(tester), input, reference_backend(), NULL);
	const cJSON *profile = analyze_json("profile", "--flat", "traced/trace.bin");

	assert_contains(results, "passed the threshold");
	assert_contains(results, "passed the tests of the error exits");
	assert_contains(results, "End of tests");
	cr_assert(calls_named(json_at(profile, "profile"), function) > 0, "no %s", function);
}

/* Every path of the stock input, but with its first five sizes: the other two take minutes. */
Test(real_netlib, lapack_linear_equation_testers_print_the_same)
{
	for (const char *precision = precisions; *precision; precision++) {
		char *input = read_file(lapack_file(formatted("%ctest.in", *precision)), NULL);

		*line_with(input, "Number of values of M") = '5';
		*line_with(input, "Number of values of N\n") = '5';
		check_lapack_tester(formatted("xlintst%c", *precision), input,
				    formatted("%cgesvx", *precision));
	}
}

Test(real_netlib, lapack_eigenvalue_testers_print_the_same)
{
	check_lapack_tester("xeigtstd", read_file(lapack_file("nep.in"), NULL), "dhseqr");
	check_lapack_tester("xeigtstz", read_file(lapack_file("glm.in"), NULL), "zggglm");
}

/* dchkge.f factors one matrix for each size, type and block size. */
Test(real_netlib, lapack_tester_makes_the_calls_that_its_input_asks_for)
{
	static const char input[] = "LU alone\n"
				    "2\n7 9\n"		/* m */
				    "1\n5\n"		/* n */
				    "1\n1\n"		/* nrhs */
				    "3\n1 2 3\n0 0 0\n" /* block sizes and crossover points */
				    "1\n50\n"		/* ranks */
				    "30.0\nT\nF\nF\n" /* routines, but no drivers or error exits */
				    "DGE 2\n4 5\n"; /* regular, and with a first column of zeros */

	assert_contains(run_tester(lapack_file("xlintstd"), input, reference_backend(), NULL),
			"passed the threshold");
	assert_calls(select_calls(read_own_calls("traced/trace.bin"), "dgetrf"),
		     "dgetrf @lapack/liblapack.so.3 m=7 n=5 lda=7 info=0 x3",
		     "dgetrf @lapack/liblapack.so.3 m=7 n=5 lda=7 info=1 x3",
		     "dgetrf @lapack/liblapack.so.3 m=9 n=5 lda=9 info=0 x3",
		     "dgetrf @lapack/liblapack.so.3 m=9 n=5 lda=9 info=1 x3");
}
