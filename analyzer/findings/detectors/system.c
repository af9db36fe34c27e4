/* What a process's recorded facts show: two OpenMP runtimes, and libraries that were not traced. */
#include "base/demangle.h"
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/format/blind_spot.h"
#include "findings/detector.h"
#include "model/facts.h"
#include "model/number_fact.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_NAMED 4

static const struct finding_kind two_openmp = {.id = "two-openmp", .severity = SEVERITY_WARNING};
static const struct finding_kind blind_spot = {.id = "blind-spot", .severity = SEVERITY_WARNING};

/* Many wheels bring a copy of libgomp each, as in libgomp-a34b3233.so.1, and those get along. */
static bool are_both_libgomp(const char *a, const char *b)
{
	return has_prefix(basename(a), "libgomp") && has_prefix(basename(b), "libgomp");
}

static void report_openmp(struct finding_list *list, const struct process *process,
			  const struct fact *runtimes)
{
	const char *first = runtimes->value;
	const char *end = first + runtimes->length;
	const char *other = first + strlen(first) + 1;
	while (other < end && are_both_libgomp(first, other))
		other += strlen(other) + 1;
	if (runtimes->kind != FACT_LIST || other >= end)
		return;
	struct finding *finding = finding_add_for_process(
		list, &two_openmp, process,
		format_text("two OpenMP runtimes are loaded, %s and %s; each starts threads of its "
			    "own, and some pairs hang or abort",
			    first, other));
	if (finding)
		finding->fix =
			format_text("Use packages built for one runtime. MKL takes GNU's with "
				    "MKL_THREADING_LAYER=GNU.");
}

static bool is_key_of_spot(const char *key, enum blind_spot spot)
{
	size_t length = strcspn(key, ".");
	return length == strlen(blind_spots[spot].key) &&
	       strncmp(key, blind_spots[spot].key, length) == 0;
}

static long list_length(const struct fact *list)
{
	long count = 0;
	for (size_t at = 0; at < list->length; at += strlen(list->value + at) + 1)
		count++;
	return count;
}

/* Prints the first few names. The recorded list may itself hold only some of the `total`. */
static void print_names(FILE *out, const struct fact *list, long total)
{
	long named = MIN(list_length(list), MOST_NAMED);
	const char *item = list->value;
	for (long i = 0; i < named; i++, item += strlen(item) + 1) {
		const char *name = demangled(item);
		bool is_last = i + 1 == named && total <= named;
		fputs(i == 0 ? "" : is_last ? " and " : ", ", out);
		fwrite(name, 1, name == item ? strlen(name) : strcspn(name, "("), out);
	}
	if (total > named)
		fprintf(out, " and %ld more", total - named);
}

static void report_uncatalogued(struct finding_list *list, const struct process *process)
{
	const struct fact *functions = fact_of(process, BLIND_SPOT_SECTION, UNCATALOGUED_FUNCTIONS);
	const struct fact *files = fact_of(process, BLIND_SPOT_SECTION, UNCATALOGUED_IMPORTERS);
	if (!functions || !files)
		return;
	struct memstream message;
	FILE *out = memstream_open(&message);
	print_names(out, files, list_length(files));
	fputs(list_length(files) == 1 ? " imports " : " import ", out);
	print_names(out, functions, number_fact(process, BLIND_SPOT_SECTION, UNCATALOGUED_COUNT));
	fputs(", " UNCATALOGUED_CAUSE, out);
	finding_add_for_process(list, &blind_spot, process, memstream_close(&message));
}

static void report_blind_spot(struct finding_list *list, const struct process *process,
			      const char *file, enum blind_spot spot)
{
	struct finding *finding = finding_add_for_process(
		list, &blind_spot, process, format_text("%s %s", file, blind_spots[spot].cause));
	if (finding && blind_spots[spot].remedy)
		finding->fix = format_text("%s.", blind_spots[spot].remedy);
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)state;
	struct finding_list *list = context->list;
	report_uncatalogued(list, process);
	for (size_t i = 0; i < process->fact_count; i++) {
		const struct fact *fact = &process->facts[i];
		if (strcmp(fact->section, "threading") == 0 &&
		    strcmp(fact->key, "openmp_runtimes") == 0)
			report_openmp(list, process, fact);
		for (size_t spot = 0; spot < BLIND_SPOT_COUNT; spot++)
			if (strcmp(fact->section, BLIND_SPOT_SECTION) == 0 &&
			    is_key_of_spot(fact->key, spot))
				report_blind_spot(list, process, fact->value, spot);
	}
}

const struct detector system_detector = {
	.kinds = {&two_openmp, &blind_spot},
	.end_process = end_process,
};
