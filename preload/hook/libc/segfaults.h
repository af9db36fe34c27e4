/* Seeing a segmentation fault before the program does, even on a thread that has no stack left.
 *
 * Our handler runs once. It puts the program's own action back and returns, so the fault happens
 * again, and the kernel treats it just as it would have without us. Until then sigaction and
 * sigaltstack show the program only what it set itself. */
#ifndef DIAGTRACE_HOOK_LIBC_SEGFAULTS_H
#define DIAGTRACE_HOOK_LIBC_SEGFAULTS_H

#include "hook/libc/bus_errors.h"

#include <stddef.h>
#include <stdint.h>

struct thread;

/* Runs on the faulting thread, in the critical section. */
typedef void segfault_witness(uintptr_t address, uintptr_t stack_pointer);

void segfaults_prepare(sigaction_function *libc_sigaction);

/* Installs the handler, and gives this thread an alternate signal stack if it has none. Handlers of
 * the program's that ask for SA_ONSTACK will run there too, so `stack_size` must be no less than
 * that of the thread's own stack. Needs the critical section, and `this_thread`. */
void segfaults_watch_thread(segfault_witness *witness, size_t stack_size);

void segfaults_forget_thread(const struct thread *thread);

/* Call this when libc has read or set the action of SIGSEGV for the program, with the old action
 * that it gave, or NULL. */
void segfaults_after_sigaction(struct sigaction *old);

/* The same for the old stack that sigaltstack gave. */
void segfaults_after_sigaltstack(stack_t *old);

#endif
