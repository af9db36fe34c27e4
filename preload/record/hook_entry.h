/* Choosing the path that a hook's calls take: straight to the real function, the fast path, or the
 * recorder in C. */
#ifndef DIAGTRACE_RECORD_HOOK_ENTRY_H
#define DIAGTRACE_RECORD_HOOK_ENTRY_H

#include "record/arg_spec.h"

/* Sets the slow path's trampoline. Call it before any hook is active. */
void hook_entries_use(uintptr_t trampoline);

/* Sets where an idle worker's calls go, or with 0 sends them to the slow path. */
void hook_entries_await_leader_at(uintptr_t entry);

/* Chooses again. Call it when the hook's spec, its observers or the pause state change. It takes no
 * lock, so a signal handler may call it. */
void hook_update_entry(struct hook *hook);

/* Makes the hook's spec, with no observers yet, or gives NULL if memory runs out. It needs the
 * critical section. */
struct arg_spec *hook_make_spec(struct hook *hook);

/* The trampoline for a call that is to be recorded. */
uintptr_t recording_entry(const struct arg_spec *spec);

/* Starts or stops telling one observer of a function's calls. The hook must have a spec. Says
 * whether that was a change. */
bool hook_set_observed(struct hook *hook, unsigned slot, bool is_observed);

#endif
