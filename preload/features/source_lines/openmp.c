#include "features/source_lines/openmp.h"

#include "hook/threaded_calls.h"
#include "record/recorder.h"
#include "record/thread.h"

#include <pthread.h>
#include <string.h>

#define MOST_RUNTIMES 16
#define MOST_STARTERS 64

static struct {
	uintptr_t start;
	uintptr_t end;
} runtimes[MOST_RUNTIMES];
static unsigned runtime_count;

/* Each living thread that has started a region, with the line of its latest. LLVM's and Intel's
 * workers serve any of these, so a line is certain only if they all agree. */
static struct starter {
	pthread_t thread; /* 0 if the place is free */
	struct source *source;
} starters[MOST_STARTERS];
static unsigned starter_count;
static bool has_missed_a_start;

#define PEEK(value) __atomic_load_n(&(value), __ATOMIC_ACQUIRE)

static bool is_worker(void)
{
	for (unsigned i = 0; this_birth.start_routine && i < PEEK(runtime_count); i++)
		if (this_birth.start_routine - runtimes[i].start <
		    runtimes[i].end - runtimes[i].start)
			return true;
	return false;
}

static struct starter *own_place(void)
{
	for (unsigned i = 0; i < PEEK(starter_count); i++)
		if (PEEK(starters[i].thread) == pthread_self())
			return &starters[i];
	return NULL;
}

static struct starter *take_place(void)
{
	for (unsigned i = 0; i < MOST_STARTERS; i++) {
		if (!__sync_bool_compare_and_swap(&starters[i].thread, 0, pthread_self()))
			continue;
		for (unsigned count; (count = PEEK(starter_count)) <= i;)
			__sync_bool_compare_and_swap(&starter_count, count, i + 1);
		return &starters[i];
	}
	return NULL;
}

/* A region that a worker starts is nested in the one that it serves, and has the same line. */
static void region_starting(void)
{
	if (is_worker())
		return;
	struct source *source = current_source();
	struct starter *place = own_place();
	place = place ? place : take_place();
	if (!place)
		__atomic_store_n(&has_missed_a_start, true, __ATOMIC_RELEASE);
	else if (place->source != source)
		__atomic_store_n(&place->source, source, __ATOMIC_RELEASE);
}

struct source *openmp_line(void)
{
	if (!is_worker() || PEEK(has_missed_a_start))
		return NULL;
	struct source *agreed = NULL;
	for (unsigned i = 0; i < PEEK(starter_count); i++) {
		struct source *source = PEEK(starters[i].source);
		if (!PEEK(starters[i].thread))
			continue;
		if (!source || (agreed && source != agreed))
			return NULL;
		agreed = source;
	}
	return agreed;
}

void openmp_object_loaded(const struct elf_object *object)
{
	if (!is_openmp_runtime(object))
		return;
	if (runtime_count == MOST_RUNTIMES || !openmp_regions_watch(object, region_starting)) {
		__atomic_store_n(&has_missed_a_start, true, __ATOMIC_RELEASE);
		return;
	}
	elf_object_code(object, &runtimes[runtime_count].start, &runtimes[runtime_count].end);
	__atomic_store_n(&runtime_count, runtime_count + 1, __ATOMIC_RELEASE);
}

void openmp_thread_ended(void)
{
	struct starter *place = own_place();
	if (place) {
		__atomic_store_n(&place->source, NULL, __ATOMIC_RELEASE);
		__atomic_store_n(&place->thread, 0, __ATOMIC_RELEASE);
	}
}

void openmp_after_fork(void)
{
	memset(starters, 0, starter_count * sizeof *starters);
	starter_count = 0;
}
