#include "bench/base/memory_limit.h"

#include "common/probe/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void keep_limit(void *limit, const struct fact *fact)
{
	if (fact->kind == FACT_NUMBER && strcmp(fact->key, "memory_limit_bytes") == 0)
		*(double *)limit = strtod(fact->value, NULL);
}

double available_memory(void)
{
	static double limit = NAN;
	const struct probe probe = {keep_limit, &limit, "", "hardware"};
	if (isnan(limit)) {
		limit = INFINITY;
		probe_cgroups(&probe);
	}
	const char *kib = labelled_value(probe_read(&probe, "/proc/meminfo"), "MemAvailable");
	return kib ? fmin(1024 * strtod(kib, NULL), limit) : limit;
}
