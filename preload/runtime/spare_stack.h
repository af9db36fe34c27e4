/* The program may call from a stack of a few kilobytes, such as a signal handler's. So work that
 * formats text, opens files or calls into a library runs on a stack of ours. */
#ifndef DIAGTRACE_RUNTIME_SPARE_STACK_H
#define DIAGTRACE_RUNTIME_SPARE_STACK_H

#include <stdbool.h>

/* Interruptions must be held: a handler of the program's must not run there. */
void run_on_spare_stack(void (*work)(void *context), void *context);

bool spare_stack_is_in_use(void); /* by this thread */

#endif
