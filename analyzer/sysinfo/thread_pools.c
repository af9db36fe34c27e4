#include "sysinfo/thread_pools.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/probe/library_probe.h"
#include "model/number_fact.h"
#include "sysinfo/library_facts.h"

#include <stdlib.h>
#include <string.h>

#define MILLICORES 1000
#define PASSIVE_OPENMP "OMP_WAIT_POLICY=PASSIVE"

static size_t folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (size_t)(slash - path) : 0;
}

bool is_one_installation(struct thread_pool a, struct thread_pool b)
{
	size_t length = folder_length(a.library->path);
	return (a.implementation == b.implementation || !a.implementation || !b.implementation) &&
	       length == folder_length(b.library->path) &&
	       strncmp(a.library->path, b.library->path, length) == 0;
}

/* NULL if only OMP_NUM_THREADS can set its threads, or if it is not known. */
static const char *variable_of(const struct thread_pool *pool)
{
	return pool->is_openmp_build && pool->implementation &&
			       pool->implementation->openmp_build_ignores_variable
		       ? NULL
		       : thread_variable_of(pool->implementation);
}

/* The count of a library that could not be asked comes from its variables or its default. */
static long threads_of(const struct process *process, struct thread_pool *pool)
{
	struct thread_times times = {0};
	thread_times_add(&times, process, pool->library);
	long threads = thread_times_usual(&times);
	thread_times_free(&times);
	const char *variable = thread_variable_of(pool->implementation);
	/* Debian's builds without threads ignore the variables. */
	if (threads || !variable || strstr(pool->library->path, "-serial/"))
		return threads;
	threads = number_fact(process, "threading", variable);
	threads = threads ? threads : number_fact(process, "threading", "OMP_NUM_THREADS");
	pool->is_assumed = !threads && pool->implementation->threads_default_to_cores;
	return pool->is_assumed ? number_fact(process, "hardware", "usable_cores") : threads;
}

struct thread_pool *thread_pools_of(const struct process *process, size_t *count)
{
	struct thread_pool *pools = NULL;
	struct hash_table seen = {0};
	*count = 0;
	for (size_t i = 0; i < process->function_count; i++) {
		const struct function *function = process->functions[i];
		uint64_t key = hash_word(0, (uintptr_t)function->library);
		if (!function->library || function->routine->is_gpu ||
		    function->routine->is_region || hash_table_find(&seen, key, NULL, NULL))
			continue;
		hash_table_add(&seen, key, (void *)function);
		struct thread_pool pool = {.library = function->library,
					   .implementation =
						   implementation_of(process, function->library)};
		pool.is_openmp_build =
			library_fact(process, LIBRARY_USES_OPENMP, pool.library) != NULL;
		pool.threads = threads_of(process, &pool);
		size_t same = 0;
		while (same < *count && !is_one_installation(pools[same], pool))
			same++;
		if (same == *count)
			APPEND(pools, *count, pool);
		else if (pool.threads > pools[same].threads)
			pools[same] = pool;
	}
	hash_table_free(&seen, NULL);
	return pools;
}

struct thread_pool largest_thread_pool(const struct process *process)
{
	struct thread_pool largest = {0};
	size_t count;
	struct thread_pool *pools = thread_pools_of(process, &count);
	for (size_t i = 0; i < count; i++)
		largest = pools[i].threads > largest.threads ? pools[i] : largest;
	free(pools);
	return largest;
}

const char *threads_setting(const struct thread_pool *pool, long threads)
{
	const char *variable = variable_of(pool);
	char *text = format_text("%s=%ld", variable ? variable : "OMP_NUM_THREADS", threads);
	const char *setting = intern_text(text);
	free(text);
	return setting;
}

const char *no_spinning_setting(const struct process *process, const struct thread_pool *pool)
{
	const char *setting = pool->is_openmp_build ? PASSIVE_OPENMP
			      : pool->implementation && pool->implementation->no_spinning
				      ? catalog_text(pool->implementation->no_spinning)
				      : NULL;
	/* A runtime's own variable wins over the standard one. */
	if (setting && strcmp(setting, PASSIVE_OPENMP) == 0) {
		const struct fact *runtimes =
			fact_of(process, "threading", runtime_key(RUNTIME_OPENMP));
		bool is_gnu = runtimes && strstr(runtimes->value, "libgomp");
		if (fact_of(process, "threading", is_gnu ? "GOMP_SPINCOUNT" : "KMP_BLOCKTIME"))
			setting = is_gnu ? "GOMP_SPINCOUNT=0" : "KMP_BLOCKTIME=0";
	}
	return setting ? intern_text(setting) : NULL;
}

struct core_limit core_limit_of(const struct process *process)
{
	long cores = number_fact(process, "hardware", "usable_cores");
	long quota = number_fact(process, "hardware", "cpu_quota_millicores");
	long quota_cores = (quota + MILLICORES - 1) / MILLICORES;
	if (quota && (!cores || quota_cores < cores))
		return (struct core_limit){quota_cores, (double)quota / MILLICORES};
	return (struct core_limit){.cores = cores};
}
