/* Reading a recorded fact that is a count, such as the number of cores. */
#ifndef DIAGTRACE_MODEL_NUMBER_FACT_H
#define DIAGTRACE_MODEL_NUMBER_FACT_H

#include "model/facts.h"

#include <stdlib.h>

/* Gives 0 if the fact is missing or is not a positive number. */
static inline long number_fact(const struct process *process, const char *section, const char *key)
{
	const struct fact *fact = fact_of(process, section, key);
	long number = fact && fact->kind != FACT_FAILURE ? strtol(fact->value, NULL, 10) : 0;
	return number > 0 && number < INT32_MAX ? number : 0;
}

#endif
