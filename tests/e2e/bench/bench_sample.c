/* Long files, of which diag-bench replays a sample. */
#include "bench_command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO_LIBRARIES "--lib", NETLIB_BLAS, "--lib", FAULTY_LIBRARY

/* The orders start above those that the faulty library fails. */
static char *lines_of(int count, const char *comment, const char *last)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	for (int i = 0; i < count; i++)
		fprintf(out, "diag-bench ddot --n %d  # calls=%d%s\n", 100 + i, 1 + i % 7, comment);
	fputs(last, out);
	fclose(out);
	return text;
}

static int result_count(struct outcome ran)
{
	return cJSON_GetArraySize(json_at(parse_json(ran.out), "results"));
}

/* Times are not steady on a loaded machine, so the weights are checked on the work, calls times n.
 */
Test(bench_sample, libraries_get_the_same_lines_whose_weights_project_the_work)
{
	struct outcome ran = bench_lines(lines_of(5000, "", ""), TWO_LIBRARIES, "--format", "json");
	const cJSON *json = parse_json(ran.out);
	int count = (int)json_number(json, "sample.lines");
	double work = 0;
	double projected_work = 0;
	double projected_ns = 0;

	cr_assert_eq(ran.status, 0, "%s", ran.err);
	assert_contains(ran.err, "sampling 5000 lines");
	assert_number(json, "sample.of", 5000);
	assert_number(json, "totals.1.lines", 5000);
	cr_assert_leq(count, 1000);
	cr_assert_eq(result_count(ran), 2 * count);
	for (int i = 0; i < 5000; i++)
		work += (1 + i % 7) * (100 + i);
	for (int i = 0; i < count; i++) {
		const cJSON *first = cJSON_GetArrayItem(json_at(json, "results"), i);
		const cJSON *second = cJSON_GetArrayItem(json_at(json, "results"), count + i);
		double calls = json_number(second, "weight") * json_number(second, "calls");
		assert_number(first, "line", json_number(second, "line"));
		projected_work += calls * json_number(second, "args.n");
		projected_ns += calls * json_number(second, "median_ns");
	}
	cr_assert_float_eq(projected_work / work, 1, 0.05);
	cr_assert_float_eq(json_number(json, "totals.1.projected_ns") / projected_ns, 1, 1e-4);
}

Test(bench_sample, all_verify_and_a_short_file_replay_every_line_in_order)
{
	const char *lines = lines_of(1100, "", "");
	struct outcome runs[] = {
		bench_lines(lines, "--lib", NETLIB_BLAS, "--format", "json", "--all"),
		bench_lines(lines, "--lib", NETLIB_BLAS, "--format", "json", "--verify"),
		bench_lines(lines_of(200, "", ""), "--lib", NETLIB_BLAS, "--format", "json")};

	for (int i = 0; i < 3; i++) {
		cr_assert_eq(result_count(runs[i]), i < 2 ? 1100 : 200);
		assert_number(parse_json(runs[i].out), "results.199.line", 200);
		cr_assert_null(json_find(parse_json(runs[i].out), "sample"));
		assert_lacks(runs[i].err, "sampling");
	}
	assert_contains(bench_lines(lines, "--emit-c").err, "--emit-c takes one line");
}

Test(bench_sample, text_says_what_was_sampled_and_what_failed)
{
	struct outcome ran = bench_lines(lines_of(3000, " total=1us",
						  "diag-bench ddot --n 55  # calls=9 total=9us\n"
						  "diag-bench dnrm2 --n 1  # calls=1 total=1ns\n"
						  "diag-bench dasum --n 9  # calls=1 level=2\n"),
					 TWO_LIBRARIES);

	cr_assert_eq(ran.status, 1);
	assert_contains(ran.out, " of 3003 lines, favouring the costliest");
	assert_contains(ran.out, "dnrm2 n=1");
	assert_contains(ran.out, "over 3001 lines\n");
	assert_contains(ran.out, "1 nested line");
	assert_contains(ran.out, "on every library: line 3001, and any that they stand for.\n");
}

Test(bench_sample, a_file_of_nested_lines_has_no_total)
{
	struct outcome ran = bench_lines(lines_of(300, " level=2", ""), "--lib", NETLIB_BLAS);

	cr_assert_eq(ran.status, 0);
	assert_contains(ran.out, "of 300 lines");
	assert_contains(ran.out, "300 nested lines");
	assert_lacks(ran.out, "Projected");
}

Test(bench_sample, csv_has_the_weights)
{
	struct outcome ran =
		bench_lines(lines_of(2000, "", ""), "--lib", NETLIB_BLAS, "--format", "csv");
	double lines = 0;

	assert_contains(ran.out, ",threads,weight\n");
	for (char *rest = strdup(ran.out), *row; *(row = strsep(&rest, "\n"));)
		lines += strtod(strrchr(row, ',') + 1, NULL);
	cr_assert_float_eq(lines, 2000, 300);
}
