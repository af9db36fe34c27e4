/* Looking up what a process recorded of itself and its system. */
#ifndef DIAGTRACE_MODEL_FACTS_H
#define DIAGTRACE_MODEL_FACTS_H

#include "base/process.h"

#include <string.h>

/* The first fact of this name, or NULL. */
static inline const struct fact *fact_of(const struct process *process, const char *section,
					 const char *key)
{
	for (size_t i = 0; i < process->fact_count; i++)
		if (strcmp(process->facts[i].section, section) == 0 &&
		    strcmp(process->facts[i].key, key) == 0)
			return &process->facts[i];
	return NULL;
}

#endif
