#include "record/thread.h"

#include "record/critical.h"
#include "record/memory.h"
#include "record/message.h"
#include "record/run.h"
#include "record/snapshot.h"
#include "record/summary.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* One pointer and no more: static TLS comes out of every thread's stack. */
__thread struct thread *this_thread __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;

/* The threads that have records in this process's file. */
static struct enrolled {
	struct thread *first;
	uint32_t streams;
} * enrolled;

static void end_thread(void *unused)
{
	(void)unused;
	critical_enter();
	while (this_thread) {
		struct thread *thread = this_thread;
		this_thread = thread->interrupter;
		if (thread->summary)
			summary_release(thread);
		else
			chunk_close(&thread->chunk);
		snapshot_free(thread->snapshot);
		if (thread->link)
			*thread->link = thread->next;
		if (thread->next)
			thread->next->link = thread->link;
		munmap(thread, sizeof *thread);
	}
	critical_leave();
}

bool threads_prepare(void)
{
	enrolled = memory_map_for_this_process(sizeof *enrolled);
	return enrolled && pthread_key_create(&exit_key, end_thread) == 0;
}

struct thread *thread_create(struct thread **home)
{
	/* A signal handler may have made it since the caller looked. */
	if (*home)
		return *home;
	*home = memory_map_for_this_process(sizeof **home);
	if (*home)
		pthread_setspecific(exit_key, *home);
	else
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
	return *home;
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

void threads_seal_all(void)
{
	for (struct thread *thread = enrolled->first; thread; thread = thread->next) {
		if (!thread->summary)
			chunk_seal(&thread->chunk);
		__atomic_store_n(&thread->upkeep_due, 0, __ATOMIC_RELAXED);
	}
	summaries_seal();
}

/* The chunk is the parent's, and so are the calls in flight: returning from them records nothing.
 */
void threads_forget(void)
{
	*enrolled = (struct enrolled){0};
	if (this_thread)
		memset(this_thread, 0, offsetof(struct thread, site_table));
}
