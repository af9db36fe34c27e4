/* For a test's child process and for test programs, so it needs no library. */
#ifndef DIAGTRACE_TEST_SECCOMP_H
#define DIAGTRACE_TEST_SECCOMP_H

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REFUSE_WITH_EPERM (SECCOMP_RET_ERRNO | EPERM)

/* Exits with status 77 if the kernel has no seccomp filters. */
static inline void forbid_system_call(unsigned call, unsigned action)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = {sizeof(filter) / sizeof(*filter), filter};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
		_exit(77);
}

/* These two refuse as Yama and containers do. */
static inline void forbid_process_vm_readv(void)
{
	forbid_system_call(SYS_process_vm_readv, REFUSE_WITH_EPERM);
}

static inline void forbid_ptrace(void)
{
	forbid_system_call(SYS_ptrace, REFUSE_WITH_EPERM);
}

#endif
