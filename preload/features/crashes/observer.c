#include "features/crashes/observer.h"

#include "features/crashes/result_convention.h"
#include "features/crashes/stack_overflow.h"
#include "hook/libc/segfaults.h"
#include "record/thread.h"

static void thread_started(void)
{
	watch_stack_if_short(__builtin_frame_address(0));
}

static void first_arguments(const struct arg_spec *spec, const struct saved_call *saved)
{
	watch_stack_if_short(saved);
	check_result_convention(spec, saved);
}

static void sample(const struct thread *self, uint64_t now)
{
	(void)now;
	watch_stack_if_short(self->frames[self->depth].saved);
}

static void thread_ended(struct thread *thread)
{
	segfaults_forget_thread(thread);
}

const struct observer crashes_observer = {
	.slot = &crashes_slot,
	.first_arguments = first_arguments,
	.sample = sample,
	.thread_started = thread_started,
	.thread_ended = thread_ended,
};
