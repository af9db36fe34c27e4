#include "features/earlier_threads/observer.h"

#include "common/base/count.h"
#include "hook/pool_threads.h"
#include "hook/scan.h"
#include "record/workers.h"
#include "runtime/memory.h"
#include "runtime/modules.h"
#include "runtime/run.h"
#include "runtime/safe_read.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned slot;

/* A pthread_t points to glibc's descriptor of the thread. The place of the start routine in it
 * varies with the version, but it is the first pointer to code there. */
static uintptr_t start_routine_of(uintptr_t thread)
{
	static uintptr_t words[224];

	if (!read_safely(words, thread, sizeof words))
		return 0;
	for (size_t i = 0; i < COUNT(words); i++)
		if (words[i] && module_containing(words[i]))
			return words[i];
	return 0;
}

/* glibc keeps this list's head in the descriptor, and tells the kernel where it is. */
static uintptr_t robust_list_of(pid_t tid)
{
	uintptr_t head;
	size_t size;
	return syscall(SYS_get_robust_list, tid, &head, &size) == 0 ? head : 0;
}

static void find_pool_threads(void)
{
	uintptr_t own_list = scan_late_path() && modules_newest() ? robust_list_of(0) : 0;
	struct thread_waits *waits = own_list ? memory_map(sizeof *waits) : NULL;
	if (!waits)
		return;
	thread_waits_update(waits, "/proc/self/task");
	for (uint32_t i = 0; i < waits->count; i++) {
		const struct thread_wait *thread = &waits->lists[waits->latest][i];
		pid_t tid = (pid_t)thread->tid;
		uintptr_t list = tid == run_pid() ? 0 : robust_list_of(tid);
		if (list)
			pool_threads_adopt(thread,
					   start_routine_of(list - own_list + pthread_self()));
	}
	munmap(waits, sizeof *waits);
}

static void thread_started(void)
{
	if (!scan_late_path() || this_birth.origin != THREAD_OF_PROGRAM || run_tid() == run_pid() ||
	    this_thread->depth > 0)
		return;
	uintptr_t routine = start_routine_of(pthread_self());
	this_thread->origin = this_birth.origin = origin_of_new_thread(routine);
	this_birth.start_routine = this_birth.origin == THREAD_OF_PROGRAM ? 0 : routine;
}

const struct observer earlier_threads_observer = {
	.slot = &slot,
	.on[PROCESS_STARTING] = find_pool_threads,
	.thread_started = thread_started,
};
