#include "hook/libc/segfaults.h"

#include "arch/machine.h"
#include "record/thread.h"
#include "runtime/critical.h"
#include "runtime/interruptions.h"
#include "runtime/run.h"
#include "runtime/spare_stack.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A multiple of every page size. It is also ample for a signal's frame and our handler. */
#define GUARD_SIZE ((size_t)64 << 10)
/* A large frame on the stack above ours may jump its guard page. It should then fault, as it would
 * if nothing were mapped here. */
#define TOP_GUARD_SIZE ((size_t)1 << 20)
/* Each takes three of the limited number of mappings that a process may have. */
#define MOST_STACKS 128

static sigaction_function *real_sigaction;
static segfault_witness *witness;
static struct sigaction programs;
static bool is_watching;
static unsigned stack_count;

void segfaults_prepare(sigaction_function *libc_sigaction)
{
	real_sigaction = libc_sigaction;
}

/* A sanitizer's wrapper of the libc function would lead back to our own hook. */
static bool change_stack(const stack_t *stack, stack_t *old)
{
	return syscall(SYS_sigaltstack, stack, old) == 0;
}

static bool is_ours(const stack_t *stack)
{
	const stack_t *ours = this_thread ? this_thread->signal_stack : NULL;
	return ours && stack->ss_sp == ours->ss_sp;
}

struct fault {
	uintptr_t address;
	uintptr_t stack_pointer;
};

static void tell_witness(void *context)
{
	const struct fault *fault = context;
	witness(fault->address, fault->stack_pointer);
}

/* The program's handler must not find a stack that it would have lacked. The kernel refuses this
 * while we are on that stack, and restores the context's setting when the handler returns. */
static void take_stack_away(void *contexts_stack)
{
	stack_t *stack = contexts_stack;
	stack->ss_flags = SS_DISABLE;
	change_stack(stack, NULL);
}

static void handle(int number, siginfo_t *info, void *context)
{
	(void)number;
	int saved_errno = errno;
	ucontext_t *interrupted = context;
	stack_t *alternate = &interrupted->uc_stack;
	struct fault fault = {(uintptr_t)info->si_addr, machine_interrupted_stack(interrupted)};
	bool will_recur = info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR;
	bool was_in_handler =
		fault.stack_pointer - (uintptr_t)alternate->ss_sp < alternate->ss_size;
	if (info->si_code > 0 && !was_in_handler && !run_is_vfork_child())
		critical_run_if_possible(tell_witness, &fault);
	__atomic_store_n(&is_watching, false, __ATOMIC_RELAXED);
	real_sigaction(SIGSEGV, &programs, NULL);
	if (is_ours(alternate) && !was_in_handler)
		run_on_spare_stack(take_stack_away, alternate);
	if (!will_recur)
		signal_send_again(info, info->si_code > 0 || info->si_code == SI_TKILL);
	errno = saved_errno;
}

/* An ignored signal stays ignored across exec, and a handled one does not, so that is left be. */
static void install(void *unused)
{
	(void)unused;
	struct sigaction now;
	if (real_sigaction(SIGSEGV, NULL, &now) != 0 || now.sa_sigaction == handle ||
	    now.sa_handler == SIG_IGN)
		return;
	programs = now;
	struct sigaction ours = {.sa_sigaction = handle,
				 .sa_flags = SA_SIGINFO | SA_ONSTACK | (now.sa_flags & SA_RESTART)};
	sigfillset(&ours.sa_mask);
	sigdelset(&ours.sa_mask, SIGBUS);
	real_sigaction(SIGSEGV, &ours, NULL);
}

/* The description lies just above the stack itself. */
static void add_stack(size_t size)
{
	size = (size / GUARD_SIZE + 2) * GUARD_SIZE;
	char *start = mmap(NULL, GUARD_SIZE + size + TOP_GUARD_SIZE, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (start == MAP_FAILED)
		return;
	stack_t stack = {.ss_sp = start + GUARD_SIZE, .ss_size = size - sizeof stack};
	if (mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE) != 0 ||
	    !change_stack(&stack, NULL)) {
		munmap(start, GUARD_SIZE + size + TOP_GUARD_SIZE);
		return;
	}
	this_thread->signal_stack = (stack_t *)((char *)stack.ss_sp + stack.ss_size);
	*this_thread->signal_stack = stack;
	stack_count++;
}

void segfaults_watch_thread(segfault_witness *new_witness, size_t stack_size)
{
	stack_t present;
	if (run_is_vfork_child() || !change_stack(NULL, &present))
		return;
	if ((present.ss_flags & SS_DISABLE) && !this_thread->signal_stack &&
	    stack_count < MOST_STACKS)
		add_stack(stack_size);
	witness = new_witness;
	__atomic_store_n(&is_watching, true, __ATOMIC_RELAXED);
	install(NULL);
}

void segfaults_forget_thread(const struct thread *thread)
{
	stack_t present;
	if (!thread->signal_stack || !change_stack(NULL, &present))
		return;
	stack_t stack = *thread->signal_stack;
	if (present.ss_sp == stack.ss_sp && !change_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL))
		return;
	stack_count--;
	munmap((char *)stack.ss_sp - GUARD_SIZE,
	       GUARD_SIZE + stack.ss_size + sizeof stack + TOP_GUARD_SIZE);
}

void segfaults_after_sigaction(struct sigaction *old)
{
	if (old && old->sa_sigaction == handle)
		*old = programs;
	if (__atomic_load_n(&is_watching, __ATOMIC_RELAXED) && !run_is_vfork_child())
		critical_run_if_possible(install, NULL);
}

void segfaults_after_sigaltstack(stack_t *old)
{
	if (old && is_ours(old))
		*old = (stack_t){.ss_flags = SS_DISABLE};
}
