/* What the trampoline and the rest of the hook layer tell the recorder. */
#ifndef DIAGTRACE_RECORDER_H
#define DIAGTRACE_RECORDER_H

#include "common/trace_format.h"
#include "record/hook.h"
#include "record/machine.h"

/* In the critical section, before any hook is active. */
bool recorder_prepare(void);

/* Gives one of the CALL_ numbers. Exactly one of the next three ends a recorded call. */
int call_enter(struct hook *hook, const struct saved_call *saved);
void call_leave(const struct saved_call *saved);
void call_unwound(void);
void calls_jumped_over(uintptr_t stack_pointer);

/* The return of a call that is followed and not recorded. */
void call_followed(const struct saved_call *saved);

/* Credits the device work that will bear this number to the thread's innermost recorded call. */
void call_launched(enum trace_tag tag, uint32_t correlation);

/* The program's named regions; see regions.h. */
bool call_enter_region(const char *name, uintptr_t return_address);
bool call_leave_region(void);

/* These need the critical section. The second is for _exit, and takes a pointer to the status. */
void recorder_exit(void);
void recorder_exit_at_once(void *status);
void recorder_forked(void);

#endif
