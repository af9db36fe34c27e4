/* Room for observers' own data in modules, functions, threads and frames. Each observer has one
 * place in such an array, which starts as zeros. See record/observer.h. */
#ifndef DIAGTRACE_RUNTIME_OBSERVER_SLOTS_H
#define DIAGTRACE_RUNTIME_OBSERVER_SLOTS_H

#include <stdint.h>

#define MOST_OBSERVERS 14

union observer_slot {
	void *pointer;
	uint64_t numbers[2];
};

#endif
