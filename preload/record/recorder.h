/* What the trampoline and the rest of the hook layer tell the recorder. */
#ifndef DIAGTRACE_RECORD_RECORDER_H
#define DIAGTRACE_RECORD_RECORDER_H

#include "arch/machine.h"
#include "common/format/trace_format.h"
#include "record/hook.h"

/* A call that this records ends in exactly one of the next three functions: by returning, by an
 * exception or cancellation, or by a longjmp past it. */
enum call_handling call_enter(struct hook *hook, const struct saved_call *saved);
void call_leave(const struct saved_call *saved);
void call_unwound(void);
void calls_jumped_over(uintptr_t stack_pointer);

/* For the return of a call that is not recorded, but whose return an observer needs. */
void call_followed(const struct saved_call *saved);

/* Adds a record that holds one number to the thread's innermost recorded call, if there is one. */
void call_add_number(enum trace_tag tag, uint32_t number);

/* Gives records to this thread's open calls that have only been counted. Call this before they hand
 * out work, so that other threads can see them. */
void calls_record_counted(void);

/* The line of the script that this thread is at, or NULL. There must be a source_reader. */
struct source *current_source(void);

/* The program's named regions; see regions.h. */
bool call_enter_region(const char *name, uintptr_t return_address);
bool call_leave_region(void);

#endif
