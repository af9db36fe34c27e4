#include "hook/pool_threads.h"

#include "common/probe/library_probe.h"
#include "hook/threaded_calls.h"
#include "runtime/modules.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_POOL_THREADS 1024
#define IS_OPENMP ((uint64_t)1 << 32)

static struct pool_thread {
	uint64_t id; /* its tid and perhaps IS_OPENMP, or 0 if the place is free */
	uint64_t awake_ns;
	bool is_counted;
	bool was_missing;
} threads[MOST_POOL_THREADS];

static struct pool_use of_libraries;
static struct pool_use of_openmp;

static struct pool_thread *add(uint64_t tid, uintptr_t start_routine)
{
	const struct module *module = module_containing(start_routine);
	bool is_openmp = module && runtime_named(module->soname) == RUNTIME_OPENMP;
	if (!is_openmp && !(module && module->is_linear_algebra))
		return NULL;
	uint64_t id = tid | (is_openmp ? IS_OPENMP : 0);
	for (struct pool_thread *place = threads; place < threads + MOST_POOL_THREADS; place++)
		if (!__atomic_load_n(&place->id, __ATOMIC_RELAXED) &&
		    __sync_bool_compare_and_swap(&place->id, 0, id))
			return place;
	return NULL;
}

void pool_threads_join(uintptr_t start_routine)
{
	add((uint64_t)syscall(SYS_gettid), start_routine);
}

void pool_threads_adopt(const struct thread_wait *reading, uintptr_t start_routine)
{
	struct pool_thread *thread = add(reading->tid, start_routine);
	if (thread)
		thread->awake_ns = reading->cpu_ns + reading->ns;
}

/* A thread may have started since the reading, so it has ended only if two readings lack it. */
static void update(struct pool_thread *thread, uint64_t id, const struct thread_wait *reading)
{
	struct pool_use *use = id & IS_OPENMP ? &of_openmp : &of_libraries;
	if (reading && reading->cpu_ns + reading->ns > thread->awake_ns) {
		use->threads += !thread->is_counted;
		thread->is_counted = true;
		use->awake_ns += reading->cpu_ns + reading->ns - thread->awake_ns;
		thread->awake_ns = reading->cpu_ns + reading->ns;
	}
	bool has_ended = !reading && thread->was_missing;
	thread->was_missing = !reading && !has_ended;
	if (has_ended) {
		thread->awake_ns = 0;
		thread->is_counted = false;
		__atomic_store_n(&thread->id, 0, __ATOMIC_RELEASE);
	}
}

struct pool_use pool_threads_use(struct thread_waits *waits)
{
	uint32_t expected = 0;
	for (struct pool_thread *each = threads; each < threads + MOST_POOL_THREADS; each++) {
		uint64_t id = __atomic_load_n(&each->id, __ATOMIC_ACQUIRE);
		if (id)
			update(each, id, thread_waits_find(waits, id & ~IS_OPENMP, &expected));
	}
	if (has_own_openmp_regions())
		return of_libraries;
	return (struct pool_use){of_libraries.threads + of_openmp.threads,
				 of_libraries.awake_ns + of_openmp.awake_ns};
}

void pool_threads_start_span(struct thread_waits *waits)
{
	pool_threads_use(waits);
	for (struct pool_thread *each = threads; each < threads + MOST_POOL_THREADS; each++)
		each->is_counted = false;
	of_libraries = of_openmp = (struct pool_use){0};
}

void pool_threads_after_fork(void)
{
	for (struct pool_thread *each = threads; each < threads + MOST_POOL_THREADS; each++)
		if (each->id)
			memset(each, 0, sizeof *each);
	of_libraries = of_openmp = (struct pool_use){0};
}
