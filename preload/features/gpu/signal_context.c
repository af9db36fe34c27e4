#include "features/gpu/signal_context.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unwind.h>

static __typeof__(_Unwind_Backtrace) *walk_stack;
static __typeof__(_Unwind_GetIPInfo) *get_address;

void signal_context_prepare(void)
{
	void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
	walk_stack = library ? dlsym(library, "_Unwind_Backtrace") : NULL;
	get_address = library ? dlsym(library, "_Unwind_GetIPInfo") : NULL;
	dlerror();
}

static _Unwind_Reason_Code stop_at_interrupted_frame(struct _Unwind_Context *frame, void *found)
{
	get_address(frame, found);
	return *(int *)found ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

static bool blocks_a_signal(void)
{
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&blocked, number) == 1)
			return true;
	return false;
}

/* A handler runs with its signal blocked, unless it has SA_NODEFER or has changed the mask. Only
 * the stack shows those, and the unwinder comes last because it may take a lock itself. */
bool may_be_in_signal_handler(void)
{
	stack_t alternate;
	if (blocks_a_signal() || sigaltstack(NULL, &alternate) != 0 ||
	    (alternate.ss_flags & SS_ONSTACK) || !walk_stack || !get_address)
		return true;
	int was_interrupted = 0;
	walk_stack(stop_at_interrupted_frame, &was_interrupted);
	return was_interrupted;
}
