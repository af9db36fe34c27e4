#include "features/gpu/observer.h"

#include "features/gpu/cuda_driver.h"
#include "features/gpu/cupti_flush.h"
#include "features/gpu/device_work.h"
#include "features/gpu/own_calls.h"
#include "features/gpu/replays.h"
#include "features/gpu/stream_capture.h"
#include "features/gpu/versions.h"
#include "features/state/observer.h"
#include "record/thread.h"
#include "runtime/modules.h"
#include "runtime/settings.h"

#include <errno.h>

static bool wants(struct arg_spec *spec)
{
	return spec->is_gpu;
}

static void first_call(struct arg_spec *spec)
{
	int saved_errno = errno;
	(void)spec;
	cuda_adopt_running_driver();
	errno = saved_errno;
}

static void returned(const struct saved_call *saved, bool is_recorded)
{
	const struct arg_spec *spec = saved->hook->spec;
	uint64_t *was_asked = &spec->module->slots[gpu_observer_slot].numbers[0];
	int saved_errno = errno;
	if (is_recorded && !__atomic_load_n(was_asked, __ATOMIC_RELAXED) &&
	    can_ask_gpu_library(spec, has_succeeded(spec, saved)) &&
	    !__atomic_exchange_n(was_asked, 1, __ATOMIC_RELAXED))
		note_gpu_library_version(spec);
	errno = saved_errno;
}

static void checkpoint(void)
{
	device_work_save_waiting();
	replays_checkpoint();
}

static void finish(void)
{
	device_work_finish();
	replays_seal();
}

static void release(void)
{
	device_work_release();
	replays_release();
}

const struct observer gpu_observer = {
	.slot = &gpu_observer_slot,
	.variables = (const struct variable[]){{"DIAGTRACE_GPU_TIME", device_time_parse}, {0}},
	.on = {[PROCESS_LEAVING] = cupti_before_leaving,
	       [TRACE_CHECKPOINT] = checkpoint,
	       [TRACE_ENDED] = finish,
	       [SPAN_ENDED] = release},
	.wants = wants,
	.first_call = first_call,
	.is_own_call = gpu_call_is_the_tracers,
	.returned = returned,
	.before_entry = capture_clear_frame,
	.ending = capture_mark_call,
};
