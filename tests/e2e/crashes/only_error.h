#ifndef DIAGTRACE_TEST_ONLY_ERROR_H
#define DIAGTRACE_TEST_ONLY_ERROR_H

#include "support/analyzer.h"

#include <string.h>

/* Fails unless the traces in the scratch folder give just one error, of this kind. */
static inline const cJSON *only_error(const char *kind)
{
	struct outcome outcome = analyze("check", "--format", "json", ".");
	const cJSON *findings = json_at(parse_json(outcome.out), "findings");

	cr_assert_eq(count_occurrences(outcome.out, "\"severity\":\"error\""), 1, "%s",
		     outcome.out);
	cr_assert_str_eq(json_string(findings, "0.kind"), kind, "%s", outcome.out);
	return json_at(findings, "0");
}

#endif
