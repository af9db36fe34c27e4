/* Stopping one thread of another process for a moment, with ptrace. Its other threads run on. */
#ifndef DIAGTRACE_ATTACH_TRACEE_H
#define DIAGTRACE_ATTACH_TRACEE_H

#include "attach/registers.h"

#include <stddef.h>
#include <sys/types.h>

struct tracee {
	pid_t tid;
	struct registers registers; /* as they were when it stopped */
	int signal;		    /* that it was about to get, and will get when it runs on */
};

enum tracee_stop {
	TRACEE_INTERRUPTED,
	TRACEE_IN_SYSTEM_CALL, /* at its entry or its exit */
	TRACEE_SIGNALLED,
	TRACEE_SUSPENDED, /* by Ctrl-Z or the like */
	TRACEE_LOST,	  /* it has ended, or did not stop in time */
};

/* Stops the thread, calls `visit`, and lets it go. Gives 0 or an errno value, which is EAGAIN if
 * this was a bad moment. */
int tracee_visit(pid_t tid, void (*visit)(struct tracee *tracee, void *context), void *context);

/* Lets it run to its next system call or signal. */
enum tracee_stop tracee_step(struct tracee *tracee, uint64_t deadline_ns);

/* From the exit of a system call, goes to the place in the kernel at which it first stopped. */
enum tracee_stop tracee_interrupt_again(struct tracee *tracee);

bool tracee_get_registers(const struct tracee *tracee, struct registers *registers);
bool tracee_set_registers(const struct tracee *tracee, const struct registers *registers);

/* It writes whole words, padded with zeros, and can write to code. */
bool tracee_write(const struct tracee *tracee, uint64_t address, const void *bytes, size_t size);

bool read_memory_of(pid_t pid, void *to, uint64_t address, size_t size);

/* Whether the thread sleeps in a call that a stop would cut short, such as a half-done write. If so
 * it sets the two registers that can be had without stopping it, rsp and rip. */
bool must_not_be_stopped(pid_t pid, pid_t tid, struct registers *registers);

/* The same for a wait whose time limit would start again, which makes the program's timer late. */
bool is_in_timed_wait(pid_t pid, pid_t tid, struct registers *registers);

uint64_t monotonic_ns(void);

#endif
