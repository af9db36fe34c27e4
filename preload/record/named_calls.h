/* Calls to the functions that DIAGTRACE_FUNCTIONS names. Nothing is known of their arguments, so
 * they are recorded with none, and have a trampoline of their own. */
#ifndef DIAGTRACE_RECORD_NAMED_CALLS_H
#define DIAGTRACE_RECORD_NAMED_CALLS_H

#include "arch/machine.h"
#include "record/named_spec.h"
#include "record/observer.h"

/* Most observers need a function's arguments, so only those given here are shown these calls. */
void named_calls_show_to(const struct observer *observer);

/* Gives how many stack words to forward, an even number. Gives -1 if the call is not recorded, and
 * the trampoline is to jump to the function. */
int named_call_enter(struct hook *hook, const struct saved_call *saved);

#endif
