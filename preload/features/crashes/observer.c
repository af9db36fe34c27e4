#include "features/crashes/observer.h"

#include "features/crashes/result_convention.h"
#include "features/crashes/stack_overflow.h"
#include "hook/libc/segfaults.h"
#include "record/thread.h"

static unsigned slot;

static void check_stack(const void *position)
{
	if (this_thread && !this_thread->slots[slot].numbers[0])
		this_thread->slots[slot].numbers[0] = watch_stack_if_short((uintptr_t)position);
}

static void thread_started(void)
{
	check_stack(__builtin_frame_address(0));
}

static void first_arguments(const struct arg_spec *spec, const struct saved_call *saved)
{
	check_stack(saved);
	check_result_convention(spec, saved);
}

static void sample(const struct thread *self, uint64_t due, uint64_t now)
{
	(void)due;
	(void)now;
	check_stack(self->frames[self->depth].saved);
}

static void thread_ended(struct thread *thread)
{
	segfaults_forget_thread(thread);
}

const struct observer crashes_observer = {
	.slot = &slot,
	.first_arguments = first_arguments,
	.sample = sample,
	.thread_started = thread_started,
	.thread_ended = thread_ended,
};
