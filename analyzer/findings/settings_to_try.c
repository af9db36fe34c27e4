#include "findings/settings_to_try.h"

#include "findings/findings.h"
#include "sysinfo/thread_pools.h"

#include <stdlib.h>

static void add(struct trials *trials, const char *setting)
{
	if (setting && trials->count < MOST_TRIALS)
		trials_add(trials, setting);
}

static void add_for_pool(struct trials *trials, const struct process *process,
			 const struct thread_pool *pool, long cores_each)
{
	if (pool->threads == 0 || !thread_variable_of(pool->implementation))
		return;
	if (pool->threads > 1) {
		add(trials, threads_setting(pool, 1));
		add(trials, no_spinning_setting(process, pool));
	}
	if (pool->threads >= 4)
		add(trials, threads_setting(pool, pool->threads / 2));
	if (cores_each > pool->threads)
		add(trials, threads_setting(pool, cores_each));
}

void add_settings_to_try(struct trials *trials, struct inputs *inputs)
{
	struct selection everything = {.levels = UINT32_MAX};
	struct findings findings;
	findings_start(&findings, inputs, &everything);
	inputs_read_totals(inputs, findings_add, &findings);
	findings_finish(&findings);
	for (size_t i = 0; i < findings.list.count; i++)
		add(trials, findings.list.items[i]->setting);
	finding_list_free(&findings.list);

	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		size_t count;
		struct thread_pool *pools = thread_pools_of(process, &count);
		for (size_t j = 0; j < count; j++)
			add_for_pool(trials, process, &pools[j],
				     core_limit_of(process).cores / (long)inputs->count);
		free(pools);
	}
}
