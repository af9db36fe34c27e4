#include "model/coverage.h"

#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/words.h"
#include "common/catalog/lists.h"
#include "common/format/coverage.h"
#include "model/facts.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define INCLUDE "DIAGTRACE_INCLUDE"
#define EXCLUDE "DIAGTRACE_EXCLUDE"
#define LEVELS "DIAGTRACE_LEVELS"
#define START "DIAGTRACE_START"

/* The preload records all levels for any value but a number from 1. */
static uint32_t level_limit(const char *value)
{
	char *end;
	long long levels = strtoll(value, &end, 10);
	return !*end && levels >= 1 && levels < UINT32_MAX ? (uint32_t)levels : UINT32_MAX;
}

bool setting_is_filter(const char *variable, const char *value)
{
	if (strcmp(variable, LEVELS) == 0)
		return level_limit(value) != UINT32_MAX;
	if (strcmp(variable, START) == 0)
		return strcasecmp(value, "paused") == 0;
	return *value && (strcmp(variable, INCLUDE) == 0 || strcmp(variable, EXCLUDE) == 0);
}

static const char *value_of(const struct process *process, const char *section, const char *key)
{
	const struct fact *fact = fact_of(process, section, key);
	return fact ? fact->value : "";
}

static bool has_filter(const struct process *process, const char *variable)
{
	return setting_is_filter(variable, value_of(process, "environment", variable));
}

/* A trace before format 3 has no count of filtered functions, only the environment variables. */
bool process_was_filtered(const struct process *process)
{
	const char *count = value_of(process, COVERAGE_SECTION, COVERAGE_FILTERED);
	return *count ? strcmp(count, "0") != 0
		      : has_filter(process, INCLUDE) || has_filter(process, EXCLUDE);
}

bool process_was_paused(const struct process *process)
{
	return fact_of(process, COVERAGE_SECTION, COVERAGE_PAUSED) || has_filter(process, START);
}

char *untraced_libraries_text(const struct inputs *inputs)
{
	const size_t most_named = 32;
	struct hash_table named = {0};
	struct memstream text;
	FILE *out = memstream_open(&text);
	for (size_t i = 0; i < inputs->count; i++) {
		const struct fact *list =
			fact_of(inputs_process(inputs, i), COVERAGE_SECTION, COVERAGE_LIBRARIES);
		for (size_t at = 0; list && at < list->length && named.count < most_named;
		     at += strlen(list->value + at) + 1) {
			const char *name = list->value + at;
			if (hash_table_find(&named, text_key(name), NULL, NULL))
				continue;
			fprintf(out, "%s%s", named.count ? ", " : "", name);
			hash_table_add(&named, text_key(name), (void *)name);
		}
	}
	hash_table_free(&named, NULL);
	return memstream_close(&text);
}

const char *unpatched_library(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		const struct fact *list = fact_of(process, COVERAGE_SECTION, COVERAGE_LIBRARIES);
		if (!list || strcmp(value_of(process, "environment", "DIAGTRACE_PATCH"), "1") == 0)
			continue;
		for (size_t at = 0; at < list->length; at += strlen(list->value + at) + 1)
			if (list_has(catalog_patchable_libraries, span_of(list->value + at)))
				return list->value + at;
	}
	return NULL;
}
