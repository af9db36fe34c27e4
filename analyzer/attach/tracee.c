#include "attach/tracee.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_WAIT_FOR_STOP_NS 2000000000
#define EPOLL_PWAIT2 441 /* older headers lack SYS_epoll_pwait2 */
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

struct visit {
	pid_t tid;
	void (*visit)(struct tracee *tracee, void *context);
	void *context;
	int error;
};

uint64_t monotonic_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool request(long what, const struct tracee *tracee, uint64_t address, uint64_t data)
{
	return syscall(SYS_ptrace, what, (long)tracee->tid, address, data) == 0;
}

bool tracee_get_registers(const struct tracee *tracee, struct registers *registers)
{
	struct iovec place = {registers, sizeof *registers};
	return request(PTRACE_GETREGSET, tracee, NT_PRSTATUS, (uintptr_t)&place);
}

bool tracee_set_registers(const struct tracee *tracee, const struct registers *registers)
{
	struct iovec place = {(void *)registers, sizeof *registers};
	return request(PTRACE_SETREGSET, tracee, NT_PRSTATUS, (uintptr_t)&place);
}

bool tracee_write(const struct tracee *tracee, uint64_t address, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint64_t word = 0;
		memcpy(&word, (const char *)bytes + done, MIN(sizeof word, size - done));
		if (!request(PTRACE_POKEDATA, tracee, address + done, word))
			return false;
	}
	return true;
}

bool read_memory_of(pid_t pid, void *to, uint64_t address, size_t size)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	struct iovec remote = {(void *)address, size};
	return process_vm_readv(pid, &(struct iovec){to, size}, 1, &remote, 1, 0) == (ssize_t)size;
}

static enum tracee_stop await_stop(struct tracee *tracee, uint64_t deadline_ns)
{
	sigset_t changed;
	sigemptyset(&changed);
	sigaddset(&changed, SIGCHLD);
	int status;
	pid_t found;
	tracee->signal = 0;
	while ((found = waitpid(tracee->tid, &status, __WALL | WNOHANG)) == 0 &&
	       monotonic_ns() < deadline_ns)
		sigtimedwait(&changed, NULL, &(struct timespec){.tv_nsec = 10000000});
	if (found <= 0 || !WIFSTOPPED(status))
		return TRACEE_LOST;
	if (status >> 16 == PTRACE_EVENT_STOP)
		return WSTOPSIG(status) == SIGTRAP ? TRACEE_INTERRUPTED : TRACEE_SUSPENDED;
	if (WSTOPSIG(status) == SYSTEM_CALL_STOP)
		return TRACEE_IN_SYSTEM_CALL;
	tracee->signal = WSTOPSIG(status);
	return TRACEE_SIGNALLED;
}

enum tracee_stop tracee_step(struct tracee *tracee, uint64_t deadline_ns)
{
	request(PTRACE_SYSCALL, tracee, 0, (uint64_t)tracee->signal);
	return await_stop(tracee, deadline_ns);
}

enum tracee_stop tracee_interrupt_again(struct tracee *tracee)
{
	request(PTRACE_INTERRUPT, tracee, 0, 0);
	request(PTRACE_CONT, tracee, 0, 0);
	return await_stop(tracee, monotonic_ns() + LONGEST_WAIT_FOR_STOP_NS);
}

/* A few calls, such as epoll_wait, fail with EINTR after any stop; see signal(7). They have done
 * nothing yet, so the kernel can make them again. It is too late for close. */
static void undo_interruption(struct tracee *tracee)
{
	struct registers *registers = &tracee->registers;
	if (registers->system_call < 0 || registers->system_call == SYS_close ||
	    -registers->rax != EINTR)
		return;
	registers->rax = -(uint64_t)ERESTARTNOHAND;
	tracee_set_registers(tracee, registers);
}

static void *stop_and_visit(void *context)
{
	struct visit *visit = context;
	struct tracee tracee = {.tid = visit->tid};
	if (!request(PTRACE_SEIZE, &tracee, 0, PTRACE_O_TRACESYSGOOD)) {
		visit->error = errno;
		return NULL;
	}
	request(PTRACE_INTERRUPT, &tracee, 0, 0);
	enum tracee_stop stop = await_stop(&tracee, monotonic_ns() + LONGEST_WAIT_FOR_STOP_NS);
	if (stop != TRACEE_LOST && tracee_get_registers(&tracee, &tracee.registers)) {
		undo_interruption(&tracee);
		if (stop == TRACEE_INTERRUPTED) {
			visit->error = 0;
			visit->visit(&tracee, visit->context);
		}
	}
	request(PTRACE_DETACH, &tracee, 0, (uint64_t)tracee.signal);
	return NULL;
}

/* ptrace cannot let go of a thread that has not stopped, but the kernel does when its tracer ends.
 * So each visit has a thread of its own. Signals wait, or Ctrl-Z would leave the tracee stopped. */
int tracee_visit(pid_t tid, void (*visit)(struct tracee *tracee, void *context), void *context)
{
	struct visit work = {tid, visit, context, EAGAIN};
	sigset_t all;
	sigset_t earlier;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &earlier);
	pthread_t tracer;
	if (pthread_create(&tracer, NULL, stop_and_visit, &work) == 0)
		pthread_join(tracer, NULL);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	return work.error;
}

static bool gives_partial_result(long number, const uint64_t *arguments)
{
	switch (number) {
	case SYS_write:
	case SYS_writev:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendfile:
	case SYS_splice:
		return true;
	case SYS_recvfrom:
		return arguments[3] & MSG_WAITALL;
	case SYS_recvmsg:
		return arguments[2] & MSG_WAITALL;
	default:
		return false;
	}
}

/* The kernel does not keep what is left of these calls' time limits, as it does for poll. A
 * socket's limit is not among the arguments. */
static bool restarts_time_limit(long number, const uint64_t *arguments)
{
	switch (number) {
#ifdef SYS_epoll_wait
	case SYS_epoll_wait:
#endif
	case SYS_epoll_pwait:
		return (int)arguments[3] > 0;
	case SYS_rt_sigtimedwait:
		return arguments[2] != 0;
	case SYS_semtimedop:
	case EPOLL_PWAIT2:
		return arguments[3] != 0;
	default:
		return false;
	}
}

static bool sleeps_in(bool (*is_such_a_call)(long number, const uint64_t *arguments), pid_t pid,
		      pid_t tid, struct registers *registers)
{
	enum {
		ARGUMENTS = 6,
		STACK = ARGUMENTS,
		INSTRUCTION,
		WORDS
	};
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/task/%d/syscall", (int)pid, (int)tid);
	FILE *file = fopen(path, "re");
	if (!file)
		return false;
	long number;
	uint64_t words[WORDS];
	// NOLINTBEGIN(cert-err34-c): the kernel writes these numbers.
	bool is_in_call = fscanf(file, "%ld", &number) == 1;
	for (int i = 0; i < WORDS && is_in_call; i++)
		is_in_call = fscanf(file, "%" SCNx64, &words[i]) == 1;
	// NOLINTEND(cert-err34-c)
	fclose(file);
	if (!is_in_call || !is_such_a_call(number, words))
		return false;
	*registers = (struct registers){.rsp = words[STACK], .rip = words[INSTRUCTION]};
	return true;
}

bool must_not_be_stopped(pid_t pid, pid_t tid, struct registers *registers)
{
	return sleeps_in(gives_partial_result, pid, tid, registers);
}

bool is_in_timed_wait(pid_t pid, pid_t tid, struct registers *registers)
{
	return sleeps_in(restarts_time_limit, pid, tid, registers);
}
