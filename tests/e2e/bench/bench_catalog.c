/* Every CPU routine either runs on the reference libraries, within its operands, or is refused. */
#include <stdio.h>
#include <string.h>

#include "support/installed.h"

static const char *reference_libraries(void)
{
	return formatted("%s:%s:%s", NETLIB_BLAS, NETLIB_LAPACK,
			 require_system_file("liblapacke.so.3", "liblapacke"));
}

static const cJSON *run_guarded(const char *lines)
{
	struct outcome outcome =
		run(COMMAND(.argv = LIST(build_path("diag-bench"), "-f", "-", "--all", "--guard",
					 "--iters", "1", "--warmup", "0", "--format", "json",
					 "--lib", reference_libraries()),
			    .input = lines, .env = reference_backend().env));

	cr_assert(*outcome.out, "%s", outcome.err);
	return json_at(parse_json(outcome.out), "results");
}

static bool has_run(const cJSON *result)
{
	return strcmp(json_string(result, "status"), "ran") == 0;
}

static bool says(const cJSON *result, const char *words)
{
	return strcmp(json_string(result, "status"), "refused") == 0 &&
	       strstr(json_string(result, "message"),
		      formatted("%s %s", json_string(result, "name"), words));
}

/* Gives the routines that ran, each between spaces. A status of "ran" means that info was 0. */
static const char *sweep(const char *family, bool may_refuse)
{
	const char *lines = run_ok(COMMAND(.argv = LIST(program_path("bench_sweep"), family))).out;
	const cJSON *results = run_guarded(lines);
	const cJSON *result;
	char *names;
	size_t size;
	FILE *list = open_memstream(&names, &size);
	int replayed = 0;
	int refused = 0;
	int absent = 0;
	bool ran = false;

	cJSON_ArrayForEach(result, results) {
		const char *name = json_string(result, "name");
		bool is_absent = says(result, "is not in");

		cr_expect(has_run(result) || is_absent ||
				  (may_refuse && says(result, "cannot be replayed: ")),
			  "%s", cJSON_PrintUnformatted(result));
		ran |= has_run(result);
		if (result->next && strcmp(json_string(result->next, "name"), name) == 0)
			continue;
		(*(ran ? &replayed : is_absent ? &absent : &refused))++;
		fprintf(list, " %s ", ran ? name : "");
		ran = false;
	}
	fclose(list);
	fprintf(stderr, "%s: %d routines replay, %d refuse, %d are not in the library (%d lines)\n",
		family, replayed, refused, absent, cJSON_GetArraySize(results));
	cr_assert(replayed > 4 * (refused + absent));
	return names;
}

Test(bench_catalog, all_of_blas_and_cblas_replays)
{
	assert_contains(sweep("blas", false), " ztbsv ");
	assert_contains(sweep("cblas", false), " cblas_drotm ");
}

Test(bench_catalog, lapacke_replays_or_refuses_by_name)
{
	assert_contains(sweep("lapacke", true), " LAPACKE_dgesdd ");
}

Test(bench_catalog, lapack_replays_or_refuses_by_name_and_all_that_scipy_wraps_replays)
{
	const char *replayed = sweep("lapack", true);

	const char *script = "from scipy.linalg import _flapack\n"
			     "print(*(name for name in dir(_flapack) if name[0] in 'sdcz'\n"
			     "        and '_' not in name and name[1:] != 'lamch'\n"
			     "        and name[1:] != 'lartg'))";
	char *wrapped = run_ok(COMMAND(.argv = LIST(debian_python(), "-c", script))).out;

	assert_contains(wrapped, " dgesdd ");
	for (char *name, *rest = wrapped; (name = strtok_r(NULL, " \n", &rest));)
		cr_expect(strstr(replayed, formatted(" %s ", name)), "%s did not replay", name);
}

Test(bench_catalog, sizes_alone_are_enough)
{
	const cJSON *results = run_guarded("diag-bench dgesdd --m 100 --n 100\n"
					   "diag-bench zgelsd --m 120 --n 110\n"
					   "diag-bench ssyevr --n 90\n"
					   "diag-bench dgesvx --n 80 --fact F\n"
					   "diag-bench cpftri --n 70\n"
					   "diag-bench dtgsen --n 60 --ijob 4\n"
					   "diag-bench zungqr --m 150 --n 140\n");
	const cJSON *result;

	cr_assert_eq(cJSON_GetArraySize(results), 7);
	cJSON_ArrayForEach(result, results)
		cr_expect(has_run(result), "%s", cJSON_PrintUnformatted(result));
}

Test(bench_catalog, a_refusal_gives_its_reason_before_asking_for_arguments)
{
	const cJSON *results = run_guarded("diag-bench dlaed2 --n 9\n"
					   "diag-bench dlacpy --m 900 --n 2 --lda 1\n"
					   "diag-bench dlacon --n 5 --est 0 --kase 1\n"
					   "diag-bench dtrsyl3 --m 9\n");

	cr_expect(says(json_at(results, "0"), "cannot be replayed: it takes the state of"));
	cr_expect(says(json_at(results, "1"), "cannot be replayed: lda is less than a column"));
	cr_expect(says(json_at(results, "2"), "cannot be replayed: it continues an estimate"));
	cr_expect(says(json_at(results, "3"), "cannot be replayed: the size of its array swork"));
}
