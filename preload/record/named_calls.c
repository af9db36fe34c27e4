#include "record/named_calls.h"

#include "common/base/hash.h"
#include "common/format/named_functions.h"
#include "record/recorder.h"
#include "record/span/boundary.h"
#include "record/thread.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/pause.h"
#include "runtime/safe_read.h"
#include "runtime/spare_stack.h"
#include "writer/trace_file.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A glob may match a Fortran routine with a hundred arguments, so outer calls get more words than
 * the manual promises. Deep calls do not, or a recursion would soon fill a small stack. */
#define STACK_WORDS 32
#define OUTER_STACK_WORDS 128
#define OUTER_DEPTH 16

static unsigned shown_to;

void named_calls_show_to(const struct observer *observer)
{
	shown_to |= 1U << *observer->slot;
}

static void make_spec(void *context)
{
	struct hook *hook = context;
	pause_check_handler();
	if (hook->spec)
		return;
	struct arg_spec *spec = memory_keep(sizeof *spec);
	struct catalog_function *function = memory_keep(sizeof *function);
	const char *symbol = memory_keep_text(hook->symbol);
	if (!spec || !function || !symbol) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return;
	}
	function->name =
		NAMED_FUNCTION_BIT | (uint32_t)(hash_bytes(0, symbol, strlen(symbol)) >> 34);
	function->family = (uint8_t)(catalog_find_family(TRACE_NAMED_FAMILY) - catalog_families);
	*spec = (struct arg_spec){.function = function,
				  .module = hook->module,
				  .symbol = symbol,
				  .id = arg_spec_next_id()};
	FOR_EACH_OBSERVER(observer, shown_to)
		if (observer->wants(spec))
			spec->observers |= 1U << *observer->slot;
	__atomic_store_n(&hook->spec, spec, __ATOMIC_RELEASE);
}

static bool has_spec(struct hook *hook)
{
	if (!__atomic_load_n(&hook->spec, __ATOMIC_ACQUIRE))
		critical_run(make_spec, hook);
	return __atomic_load_n(&hook->spec, __ATOMIC_ACQUIRE) != NULL;
}

/* Requeueing no waiters only makes the kernel read the word. Unlike read_safely, this takes one
 * system call, and one that every sandbox allows. */
static bool is_readable(uintptr_t address)
{
	int programs_errno = errno;
	bool faults =
		syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0L, 0L, address, 0L) < 0 &&
		errno == EFAULT;
	errno = programs_errno;
	return !faults;
}

/* The caller may be at the very top of its stack, as in a coroutine. The answer cannot be cached,
 * since such stacks come and go. */
static int readable_words(const struct saved_call *saved, int wanted)
{
	uintptr_t first = (uintptr_t)saved->stack;
	uintptr_t to_next_page = -first % SMALLEST_PAGE;
	int on_this_page = (int)(to_next_page / sizeof(uint64_t));
	return on_this_page >= wanted || is_readable(first + to_next_page) ? wanted
									   : on_this_page & ~1;
}

/* The preload calls into interpreters and libraries, and a glob may match what it calls there. */
static bool is_own_call(void)
{
	return (this_thread && this_thread->busy) || spare_stack_is_in_use() || critical_is_held();
}

int named_call_enter(struct hook *hook, const struct saved_call *saved)
{
	span_follow_changes();
	if (is_own_call() || !has_spec(hook) || is_paused() ||
	    call_enter(hook, saved) != CALL_RECORDED)
		return -1;
	return readable_words(saved,
			      this_thread->depth <= OUTER_DEPTH ? OUTER_STACK_WORDS : STACK_WORDS);
}
