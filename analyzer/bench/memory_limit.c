#include "bench/memory_limit.h"

#include "common/prefix.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double number_after(const char *path, const char *label)
{
	double number = INFINITY;
	char line[256];
	FILE *file = fopen(path, "re");
	while (file && fgets(line, sizeof line, file)) {
		char *end;
		if (!has_prefix(line, label))
			continue;
		double value = strtod(line + strlen(label), &end);
		number = end > line + strlen(label) ? value : INFINITY;
		break;
	}
	if (file)
		fclose(file);
	return number;
}

double available_memory(void)
{
	return fmin(1024 * number_after("/proc/meminfo", "MemAvailable:"),
		    fmin(number_after("/sys/fs/cgroup/memory.max", ""),
			 number_after("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")));
}
