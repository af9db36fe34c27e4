#include "features/crashes/stack_overflow.h"

#include "common/format/crash_facts.h"
#include "common/probe/library_probe.h"
#include "hook/libc/segfaults.h"
#include "record/thread.h"
#include "runtime/critical.h"
#include "runtime/run.h"
#include "runtime/safe_read.h"
#include "writer/definitions.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc may reuse the stack of an ended thread that is up to this many times the size asked for. */
#define MOST_OVERSIZE 4
#define SMALL_STACK_SIZE ((size_t)1 << 20)

unsigned crashes_slot;

/* The size is 0 if it is not known. */
struct stack {
	uintptr_t top;
	size_t size;
};

/* glibc puts a thread's descriptor at the top of its stack, and the kernel puts the program's name
 * at the top of the main thread's. */
static struct stack this_stack(void)
{
	if (this_birth.stack_size)
		return (struct stack){(uintptr_t)pthread_self(), this_birth.stack_size};
	struct rlimit limit;
	bool is_limited = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < UINT32_MAX;
	return (struct stack){getauxval(AT_EXECFN), is_limited ? limit.rlim_cur : 0};
}

/* The kernel reads the set before it finds that the operation does not exist. */
static bool is_readable(uintptr_t address)
{
	const int no_operation = -1;
	return syscall(SYS_rt_sigprocmask, no_operation, address, NULL, sizeof(uint64_t)) == 0 ||
	       errno != EFAULT;
}

/* The lowest address of the stack that holds `position`, if that is above `reached`; or else 0. */
static uintptr_t limit_above(uintptr_t reached, uintptr_t position, size_t size)
{
	uintptr_t page = position - position % SMALLEST_PAGE;
	for (; page > reached && position - page <= MOST_OVERSIZE * size; page -= SMALLEST_PAGE)
		if (!is_readable(page - SMALLEST_PAGE))
			return page;
	return 0;
}

static const char *kind_of_this_thread(void)
{
	if (!this_birth.stack_size)
		return MAIN_THREAD;
	const struct module *starter = module_containing(this_birth.start_routine);
	return starter && runtime_named(starter->soname) == RUNTIME_OPENMP ? OPENMP_THREAD
									   : OTHER_THREAD;
}

/* Where the program's open call lies on the stack, or 0. A worker's frames begin with copies of
 * another thread's, and a call may be on a coroutine's stack. */
static uintptr_t position_of_call(const struct thread *self, struct stack stack)
{
	for (uint32_t i = 0; self && i < self->depth; i++) {
		const struct frame *frame = &self->frames[i];
		if ((!frame->spec || is_call(frame->spec)) &&
		    stack.top - (uintptr_t)frame->saved < stack.size)
			return (uintptr_t)frame->saved;
	}
	return 0;
}

/* A large frame can jump the guard page and fault later, on what it has overwritten. So the
 * evidence is how far the stack pointer has gone, or a push just beneath it. */
static void note_overflow(uintptr_t address, uintptr_t stack_pointer)
{
	struct stack stack = this_stack();
	uintptr_t position = position_of_call(this_thread, stack);
	uintptr_t reached = stack_pointer - address <= SMALLEST_PAGE ? address : stack_pointer;
	uintptr_t limit = position ? limit_above(reached, position, stack.size) : 0;
	if (!limit)
		return;
	note_fact(STACK_OVERFLOW, OVERFLOW_STACK_BYTES, FACT_NUMBER, "%zu", stack.size);
	note_fact(STACK_OVERFLOW, OVERFLOW_FREE_BYTES, FACT_NUMBER, "%zu",
		  (size_t)(position - limit));
	note_fact(STACK_OVERFLOW, OVERFLOW_THREAD, FACT_TEXT, "%s", kind_of_this_thread());
	note_fact(STACK_OVERFLOW, OVERFLOW_TID, FACT_NUMBER, "%d", (int)run_tid());
}

/* A frame that jumps the guard page may end the process in other ways, such as by an abort. So a
 * small stack is noted beforehand. */
static void watch(void *context)
{
	static size_t smallest = SMALL_STACK_SIZE;

	size_t size = *(size_t *)context;
	if (size < smallest) {
		smallest = size;
		note_fact("run", SMALL_STACK_BYTES, FACT_NUMBER, "%zu", size);
	}
	segfaults_watch_thread(note_overflow, size);
}

void watch_stack_if_short(const void *position)
{
	if (!this_thread || this_thread->slots[crashes_slot].numbers[0])
		return;
	int saved_errno = errno;
	struct stack stack = this_stack();
	size_t used = stack.top - (uintptr_t)position;
	if (used < stack.size && stack.size - used < AMPLE_STACK) {
		this_thread->slots[crashes_slot].numbers[0] = true;
		critical_run(watch, &stack.size);
	}
	errno = saved_errno;
}
