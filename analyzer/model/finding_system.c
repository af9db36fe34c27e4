#include "model/finding_system.h"

#include "common/allocate.h"
#include "common/blind_spot.h"
#include "common/count.h"
#include "common/hash_table.h"
#include "common/library_probe.h"
#include "model/facts.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define MILLICORES 1000

static const struct implementation {
	const char *paths; /* a regular expression for all but the end of the file's name */
	const char *thread_variable; /* NULL for the reference, which has no threads */
} implementations[] = {
	{"openblas.*/lib(blas|lapack)|/lib.*openblas", "OPENBLAS_NUM_THREADS"},
	{"/libmkl", "MKL_NUM_THREADS"},
	{"blis.*/libblas|/libblis", "BLIS_NUM_THREADS"},
	{"/(blas|lapack)(64)?/lib(blas|lapack)(64)?\\.so|"
	 "/lib(blas|lapack)(64)?\\.so\\.3\\.|"
	 "/lib(ref|R)(blas|lapack)\\.so",
	 NULL},
};

static const struct implementation unknown_implementation;

/* Anchored, so that the time is linear in the path's length. */
static const struct implementation *match_implementation(const char *path)
{
	static regex_t patterns[COUNT(implementations)];
	static size_t compiled_count;

	for (size_t i = 0; i < COUNT(implementations); i++) {
		if (i == compiled_count) {
			char *text = format_text("^.*(%s)[^/]*$", implementations[i].paths);
			checked(regcomp(&patterns[i], text, REG_EXTENDED | REG_NOSUB) ? NULL
										      : text);
			free(text);
			compiled_count++;
		}
		if (regexec(&patterns[i], path, 0, NULL, 0) == 0)
			return &implementations[i];
	}
	return &unknown_implementation;
}

/* It is asked for each function of each process. */
static const struct implementation *implementation_of(const struct object_file *library)
{
	static struct hash_table known;

	uint64_t key = hash_word(0, (uintptr_t)library);
	const struct implementation *implementation = hash_table_find(&known, key, NULL, NULL);
	if (!implementation) {
		implementation = match_implementation(library->path);
		hash_table_add(&known, key, (void *)implementation);
	}
	return implementation == &unknown_implementation ? NULL : implementation;
}

bool is_reference_library(const struct object_file *library)
{
	const struct implementation *implementation = implementation_of(library);
	return implementation && !implementation->thread_variable;
}

static size_t folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (size_t)(slash - path) : 0;
}

bool is_one_installation(const struct object_file *a, const struct object_file *b)
{
	const struct implementation *ours = implementation_of(a);
	const struct implementation *theirs = implementation_of(b);
	size_t length = folder_length(a->path);
	return (ours == theirs || !ours || !theirs) && length == folder_length(b->path) &&
	       strncmp(a->path, b->path, length) == 0;
}

/* 0 if it is not known. */
static long number_fact(const struct process *process, const char *section, const char *key)
{
	const struct fact *fact = fact_of(process, section, key);
	long number = fact && fact->kind != FACT_FAILURE ? strtol(fact->value, NULL, 10) : 0;
	return number > 0 && number < INT32_MAX ? number : 0;
}

void report_threads(struct finding_list *list, const struct process *process,
		    const struct object_file *library)
{
	const struct implementation *implementation = implementation_of(library);
	const char *variable = implementation ? implementation->thread_variable : NULL;
	long threads = number_fact(process, LIBRARY_THREADS, library->soname);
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

void report_process(struct finding_list *list, const struct process *process)
{
	for (size_t i = 0; i < process->fact_count; i++) {
		const struct fact *fact = &process->facts[i];
		if (strcmp(fact->section, "threading") == 0 &&
		    strcmp(fact->key, "openmp_runtimes") == 0)
			report_openmp(list, process, fact);
		for (size_t spot = 0; spot < BLIND_SPOT_COUNT; spot++)
			if (strcmp(fact->section, BLIND_SPOT_SECTION) == 0 &&
			    strcmp(fact->key, blind_spots[spot].key) == 0)
				finding_add_for_process(
					list, "blind-spot", SEVERITY_WARNING, process,
					format_text("%s %s", fact->value, blind_spots[spot].cause));
	}
}
