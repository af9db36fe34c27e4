#include "features/live/observer.h"

#include <errno.h>
#include <string.h>

#include "features/live/format_context.h"
#include "features/live/layers.h"
#include "features/live/live_output.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "runtime/critical.h"
#include "runtime/settings.h"

static const char *parse_layers(const char *value)
{
	static const char *const names[] = {"0", "1", "2", "3", "4", "5", "6", "7", NULL};
	static const char *const words[] = {"none", "trace", "bench", "", "profile", NULL};

	unsigned layers = 0;
	if (!settings_parse_flags(value, words, &layers) &&
	    !settings_parse_flags(value + (strncmp(value, "0x", 2) == 0 ? 2 : 0), names, &layers))
		return "expected trace, bench or profile, or a sum of 1, 2 and 4; printing nothing";
	if (layers && !format_context_prepare())
		return "out of memory; printing nothing";
	live_layers = layers;
	return NULL;
}

static bool is_on(void)
{
	return __atomic_load_n(&live_layers, __ATOMIC_RELAXED) != 0;
}

bool live_set_layers(unsigned layers)
{
	int saved_errno = errno;
	bool is_ready = !layers || format_context_prepare();
	errno = saved_errno;
	if (!is_ready)
		return false;
	critical_enter();
	__atomic_store_n(&live_layers, layers, __ATOMIC_RELAXED);
	if (layers)
		hooks_add_observer(live_slot);
	critical_leave();
	return true;
}

/* Hook dup2 now, so that live text follows standard error even if the program redirects it before
 * loading any library. */
static void start(void)
{
	if (is_on())
		scan_prepare_to_record();
}

static void write_last_profile(void)
{
	live_write_profile(true);
}

static bool wants(struct arg_spec *spec)
{
	(void)spec;
	return is_on();
}

/* The shared path comes before the three that override it. */
static const struct variable variables[] = {
	{"DIAGTRACE_LAYER", parse_layers},
	{"DIAGTRACE_LOG_PATH", live_parse_path},
	{"DIAGTRACE_LOG_TRACE_PATH", live_parse_trace_path},
	{"DIAGTRACE_LOG_BENCH_PATH", live_parse_bench_path},
	{"DIAGTRACE_LOG_PROFILE_PATH", live_parse_profile_path},
	{"DIAGTRACE_LOG_PREFIX", live_parse_prefix},
	{NULL, NULL},
};

const struct observer live_observer = {
	.slot = &live_slot,
	.variables = variables,
	.on = {[PROCESS_STARTING] = start,
	       [PROCESS_FORKED] = live_after_fork,
	       [PROCESS_EXITING] = write_last_profile},
	.wants = wants,
	.wants_regions = true,
	.after_entry = live_entered,
	.ending = live_ending,
};
