#include "record/span/boundary.h"

#include "record/counting/counters.h"
#include "record/counting/late_records.h"
#include "record/fast_path.h"
#include "record/summary/summary.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/pause.h"
#include "runtime/spare_stack.h"

#include <linux/membarrier.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_WAIT_NS 10000000000

uint32_t span_epoch;
void (*span_change_handler)(void);
bool span_is_overdue;
static uint64_t deadline_ns;

/* A thread marks itself busy and then reads the epoch, with no fence between. This puts one
 * there. */
static void fence_all_threads(void)
{
	syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
	syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
}

/* The assembly does not read the epoch, and is turned away by `slow_path_due`. */
static bool divert_threads(uint64_t give_up_ns)
{
	bool is_fenced = false;
	for (const struct thread_slot *slot = threads_newest(); slot; slot = slot->older) {
		struct thread *thread = slot->thread;
		if (!is_fenced && thread != this_thread) {
			fence_all_threads();
			is_fenced = true;
		}
		while (__atomic_load_n(&thread->busy, __ATOMIC_ACQUIRE) &&
		       __atomic_load_n(&thread->epoch, __ATOMIC_ACQUIRE) != span_epoch) {
			if (clock_monotonic_ns() > give_up_ns)
				return false;
			poll(NULL, 0, 1);
		}
		if (__atomic_load_n(&thread->slow_path_due, __ATOMIC_RELAXED))
			__atomic_store_n(&thread->slow_path_due, 0, __ATOMIC_RELAXED);
	}
	return true;
}

/* The first round waits for the recorder in C, which may set `slow_path_due` again. The second
 * waits for assembly that had already passed its test. */
bool threads_pass_boundary(void)
{
	critical_enter();
	__atomic_fetch_add(&span_epoch, 1, __ATOMIC_SEQ_CST);
	critical_leave();
	uint64_t give_up_ns = clock_monotonic_ns() + LONGEST_WAIT_NS;
	for (int round = 0; round < 2; round++)
		if (!divert_threads(give_up_ns))
			return false;
	return true;
}

void thread_leave_trace(struct thread *thread)
{
	counters_close_chunks(thread);
	if (thread->summary)
		summary_leave(thread);
	else
		chunk_close(&thread->chunk);
	thread->chunk = (struct chunk){0};
	thread->limit = NULL;
	thread_unenrol(thread);
}

/* The program will still end its open regions, and must not be told that there are none. */
static void start_afresh(void *context)
{
	struct thread *self = context;
	thread_leave_trace(self);
	counters_close(self);
	for (; self->depth > 0; self->depth--) {
		const struct frame *frame = &self->frames[self->depth - 1];
		if (frame->spec && frame->spec->is_region && !frame->spec->is_proxy)
			self->unrecorded_regions += frame->unrecorded_regions + 1;
	}
	self->stream = self->sequence = self->doublings = 0;
	self->next_flush = self->next_sample = 0;
	self->is_in_gap = false;
	thread_note_working_for_others(self, false);
}

static void close_counters(void *self)
{
	counters_close(self);
}

static void start_new_chunks(struct thread *self)
{
	complete_frames(self);
	if (self->counted_depth > 0)
		record_counted_calls(self, clock_ticks());
	critical_run(close_counters, self);
	self->limit = NULL;
	self->doublings = 0;
}

/* Only the end of a trace clears `link`, and that makes the process idle first. */
void thread_catch_up(struct thread *self)
{
	uint32_t epoch = __atomic_load_n(&span_epoch, __ATOMIC_ACQUIRE);
	if (is_idle() || !__atomic_load_n(&self->link, __ATOMIC_RELAXED))
		critical_run(start_afresh, self);
	else
		start_new_chunks(self);
	self->slow_path_due = 0;
	__atomic_store_n(&self->epoch, epoch, __ATOMIC_RELEASE);
}

void span_set_deadline(uint64_t ns)
{
	__atomic_store_n(&deadline_ns, ns, __ATOMIC_RELAXED);
	__atomic_store_n(&span_is_overdue, false, __ATOMIC_RELAXED);
}

void span_check_deadline(void)
{
	uint64_t ns = __atomic_load_n(&deadline_ns, __ATOMIC_RELAXED);
	if (ns && clock_monotonic_ns() >= ns)
		__atomic_store_n(&span_is_overdue, true, __ATOMIC_RELAXED);
}

bool thread_is_outside_preload(void)
{
	for (const struct thread *self = this_thread; self; self = self->interrupter)
		if (self->busy)
			return false;
	return !spare_stack_is_in_use() && !critical_is_held();
}
