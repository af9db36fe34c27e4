#include "hook/libc/signal_hooks.h"

#include "hook/libc/bus_errors.h"
#include "hook/libc/lists.h"
#include "hook/libc/segfaults.h"
#include "record/thread.h"
#include "runtime/run.h"
#include "runtime/signal_mask.h"

/* These can show a thread's signal mask, pass it on, or change it, for good or while they wait. All
 * have at most six arguments, which are integers or pointers. */
#define FOR_EACH_MASK_FUNCTION(apply) \
	apply(sigprocmask) apply(pthread_sigmask) apply(sigblock) apply(sigsetmask) apply(sighold) \
		apply(sigsuspend) apply(pselect) apply(ppoll) apply(__ppoll_chk) \
			apply(epoll_pwait) apply(epoll_pwait2) apply(setcontext) \
				apply(swapcontext) apply(system) apply(popen) apply(posix_spawn) \
					apply(posix_spawnp)

#define INDEX(name) MASK_##name,

enum {
	SIGACTION,
	SIGNAL,
	SYSV_SIGNAL,
	SIGSET,
	SIGIGNORE,
	SIGALTSTACK,
	FOR_EACH_MASK_FUNCTION(INDEX) END
};

typedef long mask_function(long a, long b, long c, long d, long e, long f);
typedef sighandler_t signal_function(int number, sighandler_t handler);

/* The real function sees the mask exactly as the program set it. The recorder must then check the
 * mask again. It is told so before the call as well as after, because a signal handler may make
 * traced calls during it. */
#define DEFINE_REPLACEMENT(name) \
	static long replacement_##name(long a, long b, long c, long d, long e, long f) \
	{ \
		mask_function *original = signal_hooks[MASK_##name].original; \
		signal_mask_close(); \
		thread_forget_signal_mask(); \
		long result = original(a, b, c, d, e, f); \
		thread_forget_signal_mask(); \
		return result; \
	}

FOR_EACH_MASK_FUNCTION(DEFINE_REPLACEMENT)

/* We cannot tell when a signal handler starts, and it may make traced calls. So SIGBUS is removed
 * from each handler's mask. This notes where it was, so that sigaction still reports it. */
static bool blocks_bus_errors[NSIG];

static int sigaction_of_other_signal(int number, const struct sigaction *action,
				     struct sigaction *old)
{
	sigaction_function *original = signal_hooks[SIGACTION].original;
	struct sigaction opened;
	bool blocks = action && sigismember(&action->sa_mask, SIGBUS);
	if (blocks) {
		opened = *action;
		sigdelset(&opened.sa_mask, SIGBUS);
	}
	if (original(number, blocks ? &opened : action, old) != 0)
		return -1;
	if (number == SIGSEGV)
		segfaults_after_sigaction(old);
	if (old && blocks_bus_errors[number])
		sigaddset(&old->sa_mask, SIGBUS);
	if (action && blocks != blocks_bus_errors[number] && !run_is_vfork_child())
		blocks_bus_errors[number] = blocks;
	return 0;
}

static int replacement_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	return number == SIGBUS ? bus_errors_sigaction(action, old)
				: sigaction_of_other_signal(number, action, old);
}

/* Inside libc, these older functions reach sigaction directly. Each implies certain flags. */
static sighandler_t set_handler(int which, int number, sighandler_t handler, int flags)
{
	if (number != SIGBUS || handler == SIG_ERR) {
		sighandler_t old =
			((signal_function *)signal_hooks[which].original)(number, handler);
		if (old != SIG_ERR && handler != SIG_HOLD && blocks_bus_errors[number] &&
		    !run_is_vfork_child())
			blocks_bus_errors[number] = false;
		struct sigaction shown = {.sa_handler = old};
		if (number == SIGSEGV)
			segfaults_after_sigaction(&shown);
		return shown.sa_handler;
	}
	struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
	struct sigaction old;
	if (which == SIGNAL)
		sigaddset(&action.sa_mask, SIGBUS);
	bool only_blocks = which == SIGSET && handler == SIG_HOLD;
	return bus_errors_sigaction(only_blocks ? NULL : &action, &old) == 0 ? old.sa_handler
									     : SIG_ERR;
}

static sighandler_t replacement_signal(int number, sighandler_t handler)
{
	return set_handler(SIGNAL, number, handler, SA_RESTART);
}

static sighandler_t replacement_sysv_signal(int number, sighandler_t handler)
{
	return set_handler(SYSV_SIGNAL, number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

static sighandler_t replacement_sigset(int number, sighandler_t handler)
{
	sighandler_t old = set_handler(SIGSET, number, handler, 0);
	if (number != SIGBUS || old == SIG_ERR)
		return old;
	sigset_t signals;
	sigset_t earlier;
	sigemptyset(&signals);
	sigaddset(&signals, SIGBUS);
	signal_mask_close();
	signal_mask_change(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &signals, &earlier);
	thread_forget_signal_mask();
	return sigismember(&earlier, SIGBUS) ? SIG_HOLD : old;
}

static int replacement_sigignore(int number)
{
	return replacement_sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

static int replacement_sigaltstack(const stack_t *stack, stack_t *old)
{
	int (*original)(const stack_t *, stack_t *) = signal_hooks[SIGALTSTACK].original;
	int result = original(stack, old);
	if (result == 0)
		segfaults_after_sigaltstack(old);
	return result;
}

#define ROW(function) [MASK_##function] = {.name = #function, (void *)replacement_##function},

struct libc_hook signal_hooks[END + 1] = {
	[SIGACTION] = {.name = "sigaction", (void *)replacement_sigaction},
	[SIGNAL] = {.name = "signal", (void *)replacement_signal},
	[SYSV_SIGNAL] = {.name = "sysv_signal", (void *)replacement_sysv_signal},
	[SIGSET] = {.name = "sigset", (void *)replacement_sigset},
	[SIGIGNORE] = {.name = "sigignore", (void *)replacement_sigignore},
	[SIGALTSTACK] = {.name = "sigaltstack", (void *)replacement_sigaltstack},
	FOR_EACH_MASK_FUNCTION(ROW)};

/* Setting an action again also drops the signal if it is pending and ignored, so only handlers are
 * touched. */
static void open_existing_handlers(void)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (number != SIGBUS && sigaction_of_other_signal(number, NULL, &action) == 0 &&
		    action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
		    sigismember(&action.sa_mask, SIGBUS))
			sigaction_of_other_signal(number, &action, NULL);
	}
}

bool signal_hooks_start(void)
{
	sigaction_function *original = signal_hooks[SIGACTION].original;
	if (!original || !bus_errors_catch(original))
		return false;
	segfaults_prepare(original);
	open_existing_handlers();
	return true;
}

static void repair_words(void **word, void *const *end)
{
	for (; word < end; word++) {
		if (!libc_replacement_for((uintptr_t)*word))
			continue;
		for (const struct libc_hook *hook = signal_hooks; hook->name; hook++)
			if (*word == hook->original || *word == hook->duplicate)
				*word = hook->replacement;
	}
}

/* The saved addresses are in .bss. A program with a sanitizer linked in may have gigabytes of that,
 * and is then not searched. */
void signal_hooks_repair_wrapper(const struct elf_object *object)
{
	const size_t most_bytes = (size_t)256 << 20;
	const Elf64_Sym *symbol = elf_find_symbol(&object->symbols, signal_hooks[SIGACTION].name);
	for (size_t i = 0; symbol && elf_defines_function(symbol) && i < object->segment_count;
	     i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t start = object->base + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) &&
		    segment->p_memsz - segment->p_filesz <= most_bytes)
			repair_words(pointer_at((start + segment->p_filesz + 7) / 8 * 8),
				     pointer_at((start + segment->p_memsz) / 8 * 8));
	}
}
