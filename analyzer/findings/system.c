#include "findings/system.h"

#include "base/demangle.h"
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/format/blind_spot.h"
#include "model/facts.h"
#include "sysinfo/library_facts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MILLICORES 1000
#define MOST_NAMED 4

/* 0 if it is not known. */
static long number_fact(const struct process *process, const char *section, const char *key)
{
	const struct fact *fact = fact_of(process, section, key);
	long number = fact && fact->kind != FACT_FAILURE ? strtol(fact->value, NULL, 10) : 0;
	return number > 0 && number < INT32_MAX ? number : 0;
}

void report_threads(struct finding_list *list, const struct process *process,
		    const struct object_file *library, const struct implementation *implementation)
{
	const char *variable = implementation ? implementation->thread_variable : NULL;
	struct thread_times times = {0};
	thread_times_add(&times, process, library);
	long threads = thread_times_usual(&times);
	thread_times_free(&times);
	/* Debian's builds without threads ignore the variables. */
	bool reads_variables = variable && !strstr(library->path, "-serial/");
	if (!threads && reads_variables)
		threads = number_fact(process, "threading", variable);
	if (!threads && reads_variables)
		threads = number_fact(process, "threading", "OMP_NUM_THREADS");
	long cores = number_fact(process, "hardware", "usable_cores");
	long quota = number_fact(process, "hardware", "cpu_quota_millicores");
	long quota_cores = (quota + MILLICORES - 1) / MILLICORES;
	bool by_quota = quota && (!cores || quota_cores < cores);
	long limit = by_quota ? quota_cores : cores;
	if (!limit || threads <= limit)
		return;
	finding_add_for_process(
		list, "oversubscription", SEVERITY_WARNING, process,
		format_text("%s is set to %ld threads, but %s %g core%s; set %s=%ld", library->path,
			    threads, by_quota ? "the CPU quota is" : "the process may use",
			    by_quota ? (double)quota / MILLICORES : (double)cores,
			    limit == 1 ? "" : "s", variable ? variable : "OMP_NUM_THREADS", limit));
}

static void report_openmp(struct finding_list *list, const struct process *process,
			  const struct fact *runtimes)
{
	size_t second = strlen(runtimes->value) + 1;
	if (runtimes->kind == FACT_LIST && second < runtimes->length)
		finding_add_for_process(
			list, "two-openmp", SEVERITY_WARNING, process,
			format_text(
				"two OpenMP runtimes are loaded, %s and %s; each starts threads "
				"of its own, and some pairs hang or abort",
				runtimes->value, runtimes->value + second));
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

/* The first few of a list that was cut from `total` names. */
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
	finding_add_for_process(list, "blind-spot", SEVERITY_WARNING, process,
				memstream_close(&message));
}

void report_process(struct finding_list *list, const struct process *process)
{
	report_uncatalogued(list, process);
	for (size_t i = 0; i < process->fact_count; i++) {
		const struct fact *fact = &process->facts[i];
		if (strcmp(fact->section, "threading") == 0 &&
		    strcmp(fact->key, "openmp_runtimes") == 0)
			report_openmp(list, process, fact);
		for (size_t spot = 0; spot < BLIND_SPOT_COUNT; spot++)
			if (strcmp(fact->section, BLIND_SPOT_SECTION) == 0 &&
			    is_key_of_spot(fact->key, spot))
				finding_add_for_process(
					list, "blind-spot", SEVERITY_WARNING, process,
					format_text("%s %s", fact->value, blind_spots[spot].cause));
	}
}
