#include "writer/coverage.h"

#include "common/format/coverage.h"
#include "runtime/critical.h"
#include "runtime/pause.h"
#include "writer/definitions.h"

#include <stdio.h>

static bool is_pause_noted;

static void note_number(const char *key, uint32_t number)
{
	char text[16];
	(void)snprintf(text, sizeof text, "%u", number);
	define_late_fact(COVERAGE_SECTION, key, FACT_NUMBER, text);
}

static void note_pause(void *unused)
{
	(void)unused;
	note_number(COVERAGE_PAUSED, 1);
}

void coverage_check_pause(void)
{
	if (pause_switch_count() == 0 ||
	    __atomic_exchange_n(&is_pause_noted, true, __ATOMIC_RELAXED))
		return;
	critical_run(note_pause, NULL);
}

void coverage_forget_pause(void)
{
	is_pause_noted = false;
	forget_late_facts(COVERAGE_SECTION, COVERAGE_PAUSED);
}

void coverage_note_levels(uint32_t levels)
{
	static uint32_t lowest = UINT32_MAX;

	critical_enter();
	if (levels < lowest) {
		lowest = levels;
		note_number(COVERAGE_LEVELS, levels);
	}
	critical_leave();
}

void coverage_note_filtered(uint32_t count)
{
	static uint32_t total;

	critical_enter();
	total += count;
	note_number(COVERAGE_FILTERED, total);
	critical_leave();
}
