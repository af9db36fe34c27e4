#include "attach/remote_call.h"

#include "attach/call_stub.h"

#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define SYSCALL_LENGTH 2
#define STUB_STACK_USE 256

size_t call_stub_size(void)
{
	return (uintptr_t)call_stub_end - (uintptr_t)call_stub;
}

static bool has_xsave(void)
{
#ifdef __x86_64__
	unsigned features = 0;
	unsigned unused;
	__get_cpuid(1, &unused, &unused, &features, &unused);
	return features & bit_OSXSAVE;
#else
	return false;
#endif
}

static bool is_at(const struct remote *remote, const char *label)
{
	return remote->registers.rip == remote->stub + ((uintptr_t)label - (uintptr_t)call_stub);
}

static enum tracee_stop step(struct remote *remote)
{
	enum tracee_stop stop = tracee_step(remote->tracee, remote->deadline_ns);
	remote->is_lost =
		stop == TRACEE_LOST || !tracee_get_registers(remote->tracee, &remote->registers);
	return remote->is_lost ? TRACEE_LOST : stop;
}

/* Runs until the stub asks what to call, or has finished. The first stop there is at the system
 * call's entry, and the next at its exit. */
static void run(struct remote *remote)
{
	for (int stops = 0; stops < 2 && !remote->is_lost;)
		stops += step(remote) == TRACEE_IN_SYSTEM_CALL &&
			 (is_at(remote, call_stub_asked) || is_at(remote, call_stub_finished));
}

/* Left to itself, the stub restarts an interrupted system call as the kernel would have. */
static struct stub_frame frame_for(const struct remote *remote)
{
	const struct registers *registers = &remote->tracee->registers;
	struct stub_frame frame = {remote->errno_location, has_xsave(), registers->rax,
				   registers->rip};
	if (was_asleep(registers)) {
		frame.rip -= SYSCALL_LENGTH;
		frame.rax = -registers->rax == ERESTART_RESTARTBLOCK
				    ? SYS_restart_syscall
				    : (uint64_t)registers->system_call;
	}
	return frame;
}

bool remote_begin(struct remote *remote)
{
	struct tracee *tracee = remote->tracee;
	struct stub_frame frame = frame_for(remote);
	struct registers start = tracee->registers;
	start.rsp -= RED_ZONE + sizeof frame;
	start.rip = remote->stub;
	start.system_call = -1;
	/* The second write checks that the stack has room. Nothing takes effect until the last
	 * step. */
	if (!tracee_write(tracee, start.rsp, &frame, sizeof frame) ||
	    !tracee_write(tracee, start.rsp - STUB_STACK_USE, "", 1) ||
	    !tracee_write(tracee, remote->stub, call_stub, call_stub_size()) ||
	    !tracee_set_registers(tracee, &start))
		return false;
	/* A signal that comes before the stub has blocked it must find the program's own registers.
	 */
	enum tracee_stop stop = step(remote);
	if (stop != TRACEE_IN_SYSTEM_CALL) {
		if (stop != TRACEE_LOST)
			tracee_set_registers(tracee, &tracee->registers);
		return false;
	}
	run(remote);
	if (!remote->is_lost && is_at(remote, call_stub_asked))
		return true;
	remote_end(remote);
	return false;
}

/* The stub could go back by itself. With the registers restored here, though, a signal that has
 * been waiting interrupts the program's system call, as it would have without us. */
void remote_end(struct remote *remote)
{
	if (!is_at(remote, call_stub_finished))
		run(remote);
	if (!remote->is_lost && tracee_interrupt_again(remote->tracee) != TRACEE_LOST)
		tracee_set_registers(remote->tracee, &remote->tracee->registers);
}

uint64_t remote_call(struct remote *remote, uint64_t function, uint64_t first, uint64_t second)
{
	remote->registers.r12 = function;
	remote->registers.rdi = first;
	remote->registers.rsi = second;
	remote->is_lost =
		remote->is_lost || !tracee_set_registers(remote->tracee, &remote->registers);
	run(remote);
	return remote->is_lost ? 0 : remote->registers.rbx;
}

uint64_t remote_text(struct remote *remote, const char *text)
{
	uint64_t address = remote->registers.r15 + STUB_STACK_SIZE + STUB_STATE_SIZE;
	if (!remote->is_lost)
		tracee_write(remote->tracee, address, text,
			     MIN(strlen(text) + 1, STUB_TEXT_SIZE - 8));
	return address;
}
