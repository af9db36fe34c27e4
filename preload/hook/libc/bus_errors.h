/* The handler of SIGBUS. It absorbs faults in the trace's mappings, and treats every other SIGBUS
 * as the program has asked. The program's own action is kept here, and not in the kernel. */
#ifndef DIAGTRACE_HOOK_LIBC_BUS_ERRORS_H
#define DIAGTRACE_HOOK_LIBC_BUS_ERRORS_H

#include <signal.h>
#include <stdbool.h>

typedef int sigaction_function(int number, const struct sigaction *action, struct sigaction *old);

/* It takes libc's own sigaction, since a wrapper in another preload would lead back to us. */
bool bus_errors_catch(sigaction_function *libc_sigaction);

/* Stands in for the program's sigaction(SIGBUS, ...). */
int bus_errors_sigaction(const struct sigaction *action, struct sigaction *old);

/* Before an exec and after one that fails: an ignored signal must stay so in the next program. */
void bus_errors_note_exec(bool has_begun);

#endif
