#include "sysinfo/library_facts.h"

#include "common/base/allocate.h"
#include "common/probe/library_probe.h"
#include "model/facts.h"

#include <stdlib.h>
#include <string.h>

static bool shares_its_soname(const struct process *process, const struct object_file *library)
{
	for (size_t i = 0; i < process->function_count; i++) {
		const struct object_file *other = process->functions[i]->library;
		if (other && other->soname == library->soname && other->path != library->path)
			return true;
	}
	return false;
}

const struct fact *library_fact(const struct process *process, const char *section,
				const struct object_file *library)
{
	const struct fact *fact = fact_of(process, section, library->soname);
	return fact && fact->kind != FACT_FAILURE && !shares_its_soname(process, library) ? fact
											  : NULL;
}

/* `text` is THREADS or THREADS=NANOSECONDS. */
static void add_time(struct thread_times *times, const char *text)
{
	char *end;
	long threads = strtol(text, &end, 10);
	if (threads <= 0 || threads >= INT32_MAX)
		return;
	struct thread_time *time = hash_table_obtain(&times->by_threads,
						     hash_word(0, (uint64_t)threads), sizeof *time);
	if (time->threads == 0)
		APPEND(times->items, times->count, time);
	time->threads = threads;
	time->ns += *end == '=' ? strtoull(end + 1, NULL, 10) : 0;
}

/* A library with a fixed count has no times, and neither has any in a trace before format 3. */
void thread_times_add(struct thread_times *times, const struct process *process,
		      const struct object_file *library)
{
	const struct fact *fact = library_fact(process, LIBRARY_THREAD_TIMES, library);
	if (!fact || fact->length == 0)
		fact = library_fact(process, LIBRARY_THREADS, library);
	for (size_t at = 0; fact && at < fact->length; at += strlen(fact->value + at) + 1)
		add_time(times, fact->value + at);
}

long thread_times_usual(const struct thread_times *times)
{
	const struct thread_time *longest = NULL;
	for (size_t i = 0; i < times->count; i++)
		if (!longest || times->items[i]->ns > longest->ns)
			longest = times->items[i];
	return longest ? longest->threads : 0;
}

static int lowest_first(const void *left, const void *right)
{
	long a = (*(struct thread_time *const *)left)->threads;
	long b = (*(struct thread_time *const *)right)->threads;
	return (a > b) - (a < b);
}

void thread_times_sort(struct thread_times *times)
{
	if (times->count > 1)
		qsort(times->items, times->count, sizeof(struct thread_time *), lowest_first);
}

void thread_times_free(struct thread_times *times)
{
	hash_table_free(&times->by_threads, free);
	free(times->items);
}
