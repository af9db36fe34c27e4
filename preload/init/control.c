#define DIAGTRACE_IMPLEMENTATION
#include "init/control.h"

#include "features/live/layers.h"
#include "features/live/observer.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "init/spans.h"
#include "record/recorder.h"
#include "record/regions.h"
#include "runtime/pause.h"
#include "runtime/settings.h"
#include "runtime/span/leader.h"
#include "writer/coverage.h"

#include <diagtrace.h>
#include <errno.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define ALL_LAYERS (DIAGTRACE_LAYER_TRACE | DIAGTRACE_LAYER_BENCH | DIAGTRACE_LAYER_PROFILE)

static bool session_is_open;

/* This handler must take no lock. It may interrupt malloc while a forking thread holds our lock and
 * waits for malloc's. */
static void switch_recording(int number)
{
	(void)number;
	pause_switch();
	hooks_follow_pause();
}

void control_start(void)
{
	pause_install_handler(switch_recording);
}

static diagtrace_status set_paused(bool paused)
{
	if (!pause_set(paused))
		return DIAGTRACE_WRONG_STATE;
	hooks_follow_pause();
	return DIAGTRACE_OK;
}

static diagtrace_status write_profile(bool and_clear)
{
	if (!(__atomic_load_n(&live_layers, __ATOMIC_RELAXED) & DIAGTRACE_LAYER_PROFILE) &&
	    !live_has_profile())
		return DIAGTRACE_WRONG_STATE;
	return live_write_profile(and_clear) ? DIAGTRACE_OK : DIAGTRACE_FAILED;
}

EXPORT diagtrace_status diagtrace_begin(void)
{
	if (__atomic_exchange_n(&session_is_open, true, __ATOMIC_SEQ_CST))
		return DIAGTRACE_WRONG_STATE;
	set_paused(false);
	return DIAGTRACE_OK;
}

EXPORT diagtrace_status diagtrace_end(void)
{
	if ((this_thread && (this_thread->depth > 0 || this_thread->unrecorded_regions > 0)) ||
	    !__atomic_exchange_n(&session_is_open, false, __ATOMIC_SEQ_CST))
		return DIAGTRACE_WRONG_STATE;
	set_paused(true);
	return live_write_profile(true) ? DIAGTRACE_OK : DIAGTRACE_FAILED;
}

EXPORT diagtrace_status diagtrace_set_layer_mode(int layers)
{
	if (layers & ~ALL_LAYERS)
		return DIAGTRACE_INVALID_VALUE;
	return live_set_layers((unsigned)layers) ? DIAGTRACE_OK : DIAGTRACE_FAILED;
}

EXPORT diagtrace_status diagtrace_set_max_levels(int levels)
{
	if (levels < 1)
		return DIAGTRACE_INVALID_VALUE;
	__atomic_store_n(&settings.levels, (uint32_t)levels, __ATOMIC_RELAXED);
	coverage_note_levels((uint32_t)levels);
	return DIAGTRACE_OK;
}

EXPORT diagtrace_status diagtrace_restore_defaults(void)
{
	live_set_layers(DIAGTRACE_LAYER_NONE);
	__atomic_store_n(&settings.levels, UINT32_MAX, __ATOMIC_RELAXED);
	return DIAGTRACE_OK;
}

EXPORT diagtrace_status diagtrace_write_profile(void)
{
	return write_profile(false);
}

EXPORT diagtrace_status diagtrace_flush_profile(void)
{
	return write_profile(true);
}

EXPORT diagtrace_status diagtrace_pause(void)
{
	return set_paused(true);
}

EXPORT diagtrace_status diagtrace_resume(void)
{
	return set_paused(false);
}

EXPORT diagtrace_status diagtrace_region_begin(const char *name)
{
	if (!name || !*name || strnlen(name, LONGEST_REGION_NAME + 1) > LONGEST_REGION_NAME)
		return DIAGTRACE_INVALID_VALUE;
	scan_prepare_to_record();
	return call_enter_region(name, (uintptr_t)__builtin_return_address(0)) ? DIAGTRACE_OK
									       : DIAGTRACE_FAILED;
}

EXPORT diagtrace_status diagtrace_region_end(void)
{
	return call_leave_region() ? DIAGTRACE_OK : DIAGTRACE_WRONG_STATE;
}

static diagtrace_status status_of(int error)
{
	if (error == EBUSY || error == EALREADY)
		return DIAGTRACE_WRONG_STATE;
	return error ? DIAGTRACE_FAILED : DIAGTRACE_OK;
}

EXPORT diagtrace_status diagtrace_start(const char *path)
{
	return path && *path ? status_of(span_start(path, 0)) : DIAGTRACE_INVALID_VALUE;
}

EXPORT diagtrace_status diagtrace_stop(void)
{
	return status_of(span_stop(false));
}

/* The next three are not in the header. Two are for `diag-analyze attach`. */
int diagtrace_start_for(const char *path, uint32_t seconds);
EXPORT int diagtrace_start_for(const char *path, uint32_t seconds)
{
	return span_start(path, seconds);
}

int diagtrace_stop_timed(void);
EXPORT int diagtrace_stop_timed(void)
{
	return span_stop(true);
}

/* The Python package passes this to spawned workers as DIAGTRACE_LEADER. */
const char *diagtrace_leader(void);
EXPORT const char *diagtrace_leader(void)
{
	return leader_name();
}

EXPORT const struct diagtrace_span_functions diagtrace_span_functions_1 = {
	.start = diagtrace_start,
	.stop = diagtrace_stop,
};

EXPORT const struct diagtrace_functions diagtrace_functions_1 = {
	.begin = diagtrace_begin,
	.end = diagtrace_end,
	.set_layer_mode = diagtrace_set_layer_mode,
	.set_max_levels = diagtrace_set_max_levels,
	.restore_defaults = diagtrace_restore_defaults,
	.write_profile = diagtrace_write_profile,
	.flush_profile = diagtrace_flush_profile,
	.pause = diagtrace_pause,
	.resume = diagtrace_resume,
	.region_begin = diagtrace_region_begin,
	.region_end = diagtrace_region_end,
};
