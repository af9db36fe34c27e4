/* Noting the work that streams capture into CUDA graphs, with the calls that asked for it. The
 * driver says which graph a stream is capturing into, so streams that events have joined to a
 * capture need no tracking. */
#ifndef DIAGTRACE_FEATURES_GPU_STREAM_CAPTURE_H
#define DIAGTRACE_FEATURES_GPU_STREAM_CAPTURE_H

#include "features/state/rule_value.h"
#include "record/thread.h"

/* Each is given a stream, on which a capture has begun, or a launch, copy or fill has succeeded. */
builtin_function cuda_capture_began;
builtin_function cuda_work_queued;

/* The same for work of which the device reports nothing, or that a later call will launch. */
builtin_function cuda_untimed_work_queued;

/* A frame's place of ours says which item of which graph its call is. */
extern unsigned gpu_observer_slot __attribute__((visibility("hidden")));

void capture_clear_frame(struct thread *self, struct frame *frame);

/* Says in the trace that the innermost call has only been captured, if that is so. */
void capture_mark_call(struct thread *self, uint64_t now, bool has_returned);

#endif
