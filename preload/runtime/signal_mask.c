#include "runtime/signal_mask.h"

#include "runtime/run.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL_MASK_SIZE 8

static __thread volatile bool is_opened __attribute__((tls_model("initial-exec")));

void signal_mask_change(int how, const sigset_t *signals, sigset_t *earlier)
{
	syscall(SYS_rt_sigprocmask, how, signals, earlier, KERNEL_MASK_SIZE);
}

static void change_bus_errors(int how)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGBUS);
	signal_mask_change(how, &signals, NULL);
}

bool signal_mask_is_opened(void)
{
	return is_opened;
}

/* A pending signal arrives at once, and its handler closes the mask again. */
bool signal_mask_open(void)
{
	is_opened = true;
	change_bus_errors(SIG_UNBLOCK);
	return is_opened;
}

/* A child of vfork has a mask of its own, but shares the flag with its parent. */
void signal_mask_close(void)
{
	if (!is_opened)
		return;
	change_bus_errors(SIG_BLOCK);
	is_opened = run_is_vfork_child();
}

void signal_mask_close_in(sigset_t *interrupted)
{
	sigaddset(interrupted, SIGBUS);
	is_opened = false;
}

void signal_mask_note_jump(const sigset_t *saved)
{
	sigset_t now;
	if (!is_opened)
		return;
	signal_mask_change(SIG_BLOCK, NULL, &now);
	is_opened = memcmp(&now, saved, KERNEL_MASK_SIZE) == 0;
}
