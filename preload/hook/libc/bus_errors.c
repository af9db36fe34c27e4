#include "hook/libc/bus_errors.h"

#include "record/thread.h"
#include "runtime/interruptions.h"
#include "runtime/mapping.h"
#include "runtime/memory.h"
#include "runtime/run.h"
#include "runtime/signal_mask.h"

#include <errno.h>
#include <sched.h>
#include <ucontext.h>
#include <unistd.h>

/* The handler acts on these itself. The kernel gets the program's other flags, and its mask. */
#define EMULATED_FLAGS (SA_SIGINFO | SA_RESETHAND)

static sigaction_function *real_sigaction;
static struct sigaction programs;

/* The lock of `programs`. It cannot be the critical section, whose holder may be waiting for the
 * code that our handler interrupted. Its page is wiped by a fork, which leaves it free in the
 * child. */
static bool *is_locked;

static void lock(struct interruptions *earlier)
{
	interruptions_hold(earlier);
	while (__atomic_exchange_n(is_locked, true, __ATOMIC_ACQUIRE))
		sched_yield();
}

static void unlock(const struct interruptions *earlier)
{
	__atomic_store_n(is_locked, false, __ATOMIC_RELEASE);
	interruptions_restore(earlier);
}

static bool has_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void take_programs_action(struct sigaction *action)
{
	struct interruptions earlier;
	lock(&earlier);
	*action = programs;
	if (has_handler(action) && (action->sa_flags & SA_RESETHAND) && !run_is_vfork_child())
		programs.sa_handler = SIG_DFL;
	unlock(&earlier);
}

/* The signal arrives again once the handler has returned, so a core dump shows the program's own
 * state. */
static void die_of(const siginfo_t *info)
{
	real_sigaction(SIGBUS, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	signal_send_again(info, true);
}

static void handle(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	bool is_fault = info->si_code > 0 && info->si_code != BUS_MCEERR_AO;
	sigset_t *mask = &((ucontext_t *)context)->uc_sigmask;
	bool is_dealt_with =
		is_fault ? mapping_absorb_fault(info->si_addr) : interruptions_defer(info, mask);
	errno = saved_errno;
	if (is_dealt_with)
		return;
	/* The program has it blocked: a fault kills, and a signal that was sent must wait. */
	if (signal_mask_is_opened()) {
		if (is_fault) {
			die_of(info);
			return;
		}
		signal_mask_close_in(mask);
		thread_forget_signal_mask();
		signal_mask_change(SIG_SETMASK, mask, NULL);
		signal_send_again(info, info->si_code == SI_TKILL);
		return;
	}
	struct sigaction action;
	take_programs_action(&action);
	if (!has_handler(&action)) {
		if (is_fault || action.sa_handler == SIG_DFL)
			die_of(info);
		return;
	}
	thread_forget_signal_mask();
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
	thread_forget_signal_mask();
}

static int install_for(const struct sigaction *wanted)
{
	struct sigaction ours =
		has_handler(wanted) ? *wanted : (struct sigaction){.sa_flags = SA_RESTART};
	ours.sa_sigaction = handle;
	ours.sa_flags = (int)((ours.sa_flags & ~EMULATED_FLAGS) | SA_SIGINFO);
	return real_sigaction(SIGBUS, &ours, NULL);
}

bool bus_errors_catch(sigaction_function *libc_sigaction)
{
	real_sigaction = libc_sigaction;
	is_locked = memory_map_for_this_process(sizeof *is_locked);
	if (!is_locked || real_sigaction(SIGBUS, NULL, &programs) != 0 ||
	    install_for(&programs) != 0)
		return false;
	interruptions_admit_bus_errors();
	mappings_allow();
	return true;
}

/* A child of vfork has actions of its own, but shares `programs` with its parent. */
static int sigaction_in_vfork_child(const struct sigaction *action, struct sigaction *old)
{
	int result = real_sigaction(SIGBUS, action, old);
	if (result == 0 && old && old->sa_sigaction == handle)
		*old = programs;
	return result;
}

int bus_errors_sigaction(const struct sigaction *action, struct sigaction *old)
{
	if (run_is_vfork_child())
		return sigaction_in_vfork_child(action, old);
	/* Code that read our handler by a raw system call may now be putting it back. Ignore
	 * that. */
	bool changes = action && action->sa_sigaction != handle;
	struct sigaction wanted = changes ? *action : (struct sigaction){0};
	struct interruptions earlier;
	lock(&earlier);
	struct sigaction before = programs;
	int result = changes ? install_for(&wanted) : 0;
	if (changes && result == 0)
		programs = wanted;
	earlier.saved_errno = result == 0 ? earlier.saved_errno : errno;
	unlock(&earlier);
	if (result == 0 && old)
		*old = before;
	return result;
}

void bus_errors_note_exec(bool has_begun)
{
	struct sigaction now;
	if (programs.sa_handler != SIG_IGN || real_sigaction(SIGBUS, NULL, &now) != 0)
		return;
	if (has_begun && now.sa_sigaction == handle)
		real_sigaction(SIGBUS, &programs, NULL);
	else if (!has_begun && !run_is_vfork_child())
		install_for(&programs);
}
