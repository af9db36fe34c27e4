/* What the trampoline and the rest of the hook layer tell the recorder. */
#ifndef DIAGTRACE_RECORDER_H
#define DIAGTRACE_RECORDER_H

#include "record/hook.h"
#include "record/machine.h"

/* Once, in the critical section, before any hook is active. */
bool recorder_prepare(void);

/* Says whether the call is being recorded. If so, exactly one of the next three ends it. */
bool call_enter(struct hook *hook, const struct saved_call *saved);
void call_leave(const struct saved_call *saved);
void call_unwound(void);
void calls_jumped_over(uintptr_t stack_pointer);

/* These two need the critical section. */
void recorder_exit(void);
void recorder_forked(void);

#endif
