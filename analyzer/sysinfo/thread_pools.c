#include "sysinfo/thread_pools.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "model/number_fact.h"
#include "sysinfo/library_facts.h"

#include <stdlib.h>
#include <string.h>

#define MILLICORES 1000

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

/* A threaded MKL is never asked for its count, so that comes from its variables or its default. */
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

const char *threads_setting(const struct thread_pool *pool, long threads)
{
	const char *variable = thread_variable_of(pool->implementation);
	char *text = format_text("%s=%ld", variable ? variable : "OMP_NUM_THREADS", threads);
	const char *setting = intern_text(text);
	free(text);
	return setting;
}

const char *no_spinning_setting(const struct thread_pool *pool)
{
	return pool->implementation && pool->implementation->no_spinning
		       ? intern_text(catalog_text(pool->implementation->no_spinning))
		       : NULL;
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
