/* What the two halves of the stand-in CUPTI share. */
#ifndef DIAGTRACE_STANDIN_CUPTI_SHARED_H
#define DIAGTRACE_STANDIN_CUPTI_SHARED_H

#include <cupti.h>

#include "observer.h"

#pragma GCC visibility push(hidden)

/* Attaches to the driver. False, with a report on stderr, where the real library would hang or
 * crash: in a forked child, and once its exit handlers have run. */
bool cupti_is_usable(const char *function);

void record_work(const struct work *work, uint32_t correlation);

#pragma GCC visibility pop

#endif
