#include "record/thread.h"

#include "record/observer.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/run.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Keep thread-local data small: static TLS is taken out of every thread's stack. */
__thread struct thread *this_thread __attribute__((tls_model("initial-exec")));
__thread struct thread_birth this_birth __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;

/* The threads that have records in this process's file. */
static struct enrolled {
	struct thread *first;
	uint32_t streams;
	struct thread_slot *newest_slot; /* of all threads, enrolled or not */
} * enrolled;

void thread_unenrol(struct thread *thread)
{
	if (thread->link)
		*thread->link = thread->next;
	if (thread->next)
		thread->next->link = thread->link;
	thread->link = NULL;
	thread->next = NULL;
}

void thread_release(struct thread *thread)
{
	thread_unenrol(thread);
	struct thread_slot *slot = thread->slot;
	if (memory_renew_for_this_process(thread, sizeof *thread) && slot)
		slot->is_free = true;
}

bool threads_prepare(void (*at_thread_exit)(void *unused))
{
	enrolled = memory_map_for_this_process(sizeof *enrolled);
	return enrolled && pthread_key_create(&exit_key, at_thread_exit) == 0;
}

const struct thread_slot *threads_newest(void)
{
	return __atomic_load_n(&enrolled->newest_slot, __ATOMIC_ACQUIRE);
}

static struct thread_slot *add_slot(struct thread *thread)
{
	struct thread_slot *slot = thread ? memory_keep(sizeof *slot) : NULL;
	if (slot) {
		*slot = (struct thread_slot){.older = enrolled->newest_slot, .thread = thread};
		__atomic_store_n(&enrolled->newest_slot, slot, __ATOMIC_RELEASE);
	}
	return slot;
}

/* A new mapping often lands just beneath the stack of a new thread. If that stack is small, a large
 * frame may jump its guard page, and must then fault instead of writing here. Only the first few
 * threads get a guard, since each takes one of a limited number of mappings. */
static struct thread *map_thread(void)
{
	static unsigned guards_left = 128;

	const size_t guard_size = (size_t)1 << 20;
	const size_t page = (size_t)getpagesize();
	size_t size = (sizeof(struct thread) + page - 1) / page * page;
	if (!this_birth.stack_size || this_birth.stack_size > AMPLE_STACK || !guards_left)
		return memory_map_for_this_process(size);
	guards_left--;
	char *start = memory_map_for_this_process(size + guard_size);
	if (start)
		mprotect(start + size, guard_size, PROT_NONE);
	return (struct thread *)start;
}

struct thread *thread_create(struct thread **home)
{
	/* A signal handler may have made it since the caller looked. */
	if (*home)
		return *home;
	struct thread_slot *slot = enrolled->newest_slot;
	while (slot && !slot->is_free)
		slot = slot->older;
	slot = slot ? slot : add_slot(map_thread());
	if (!slot) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return NULL;
	}
	slot->is_free = slot->is_working_for_others = false;
	slot->thread->slot = slot;
	slot->thread->origin = this_birth.origin;
	pthread_setspecific(exit_key, slot->thread);
	*home = slot->thread;
	FOR_EACH_OBSERVER(observer, all_observers)
		if (observer->thread_started)
			observer->thread_started();
	return *home;
}

void thread_forget_signal_mask(void)
{
	for (struct thread *thread = this_thread; thread; thread = thread->interrupter) {
		thread->takes_bus_errors = false;
		thread->held_records = 0;
		thread->slow_path_due = 0;
	}
}

void thread_enrol(struct thread *thread)
{
	thread->stream = ++enrolled->streams;
	thread->tid = (uint32_t)run_tid();
	thread->next = enrolled->first;
	thread->link = &enrolled->first;
	if (thread->next)
		thread->next->link = &thread->next;
	enrolled->first = thread;
}

struct thread *threads_first_enrolled(void)
{
	return enrolled->first;
}

void threads_restart_streams(void)
{
	enrolled->streams = 0;
}

/* The chunk and the open calls belong to the parent. The child drops them, so that it records
 * nothing when it returns from those calls. */
void threads_after_fork(void)
{
	*enrolled = (struct enrolled){0};
	this_birth.origin = THREAD_OF_PROGRAM;
	this_birth.start_routine = 0;
	if (this_thread) {
		memset(this_thread, 0, offsetof(struct thread, site_table));
		this_thread->slot = add_slot(this_thread);
	}
}
