#define DIAGTRACE_IMPLEMENTATION
#include "init/control.h"

#include "features/live/layers.h"
#include "features/live/observer.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "record/recorder.h"
#include "record/regions.h"
#include "runtime/pause.h"
#include "runtime/settings.h"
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
