/* The registers that ptrace gives on x86-64. They are spelled out so that this folder compiles on
 * other processors too, where `attach` is refused. */
#ifndef DIAGTRACE_ATTACH_REGISTERS_H
#define DIAGTRACE_ATTACH_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

struct registers {
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi;
	int64_t system_call; /* its number, or -1 if the thread is in none */
	uint64_t rip, cs, flags, rsp, ss, fs_base, gs_base, ds, es, fs, gs;
};

/* What the kernel leaves in rax, negated, when it has interrupted a call and will make it again. */
enum {
	ERESTARTSYS = 512,
	ERESTARTNOINTR = 513,
	ERESTARTNOHAND = 514,	     /* unless a signal's handler runs first */
	ERESTART_RESTARTBLOCK = 516, /* by restart_syscall, which knows the time that is left */
};

/* Whether the thread was asleep in a system call, and will go back to it. */
static inline bool was_asleep(const struct registers *registers)
{
	uint64_t error = -registers->rax;
	return registers->system_call >= 0 && error >= ERESTARTSYS &&
	       error <= ERESTART_RESTARTBLOCK;
}

#endif
