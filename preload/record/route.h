/* Choosing the way that a hook's calls take. */
#ifndef DIAGTRACE_ROUTE_H
#define DIAGTRACE_ROUTE_H

#include "record/hook.h"

/* After anything that the choice depends on has changed. It takes no lock, so a signal handler may
 * call it. */
void hook_route(struct hook *hook);

/* The trampoline for a call that is to be recorded. */
uintptr_t recording_entry(const struct plan *plan);

#endif
