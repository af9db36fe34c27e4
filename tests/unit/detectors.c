/* What every row of the table of detectors must satisfy. */
#include "findings/detectors.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* All the man pages, without backslashes, so that first\-nan reads first-nan. */
static char *manual_text(void)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	glob_t pages;

	cr_assert_eq(glob(SOURCE_DIR "/man/*.[1-9]", 0, NULL, &pages), 0);
	for (size_t i = 0; i < pages.gl_pathc; i++) {
		FILE *page = checked(fopen(pages.gl_pathv[i], "re"));

		for (int c; (c = fgetc(page)) != EOF;)
			if (c != '\\')
				fputc(c, out);
		fclose(page);
	}
	globfree(&pages);
	return memstream_close(&text);
}

Test(detectors, each_kind_has_its_own_id_and_is_in_the_manual)
{
	char *manual = manual_text();
	const char **ids = NULL;
	size_t count = 0;

	for (size_t i = 0; i < detector_count; i++) {
		const struct finding_kind *const *kinds = detectors[i]->kinds;

		cr_expect_not_null(kinds[0], "detector %zu declares no kind", i);
		for (size_t k = 0; k < MOST_KINDS_OF_A_DETECTOR && kinds[k]; k++)
			APPEND(ids, count, kinds[k]->id);
	}
	for (size_t i = 0; i < count; i++) {
		cr_expect_not_null(strstr(manual, ids[i]), "no man page describes %s", ids[i]);
		for (size_t j = 0; j < i; j++)
			cr_expect_str_neq(ids[i], ids[j], "two kinds are called %s", ids[i]);
	}
	free(ids);
	free(manual);
}

Test(detectors, one_that_examines_calls_says_which_it_wants)
{
	for (size_t i = 0; i < detector_count; i++)
		cr_expect_eq(detectors[i]->add_call != NULL, detectors[i]->call_classes != 0,
			     "detector %zu must set both add_call and call_classes, or neither", i);
}
