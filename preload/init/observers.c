#include "init/observers.h"

#include "common/base/count.h"
#include "features/blind_spots/observer.h"
#include "features/cpu_time/observer.h"
#include "features/crashes/observer.h"
#include "features/gpu/observer.h"
#include "features/live/observer.h"
#include "features/matrices/observer.h"
#include "features/operands/observer.h"
#include "features/source_lines/observer.h"
#include "features/stacks/observer.h"
#include "features/sysinfo/observer.h"

/* Observers hear of a call's entry in this order. Live text comes after the GPU's, which fills in
 * values that it prints, and before the operands', whose search may crash on a bad pointer. */
static const struct observer *const table[] = {
	&stacks_observer,   &gpu_observer,	&live_observer,		&operands_observer,
	&sysinfo_observer,  &cpu_time_observer, &source_lines_observer, &blind_spots_observer,
	&matrices_observer, &crashes_observer,
};

enum {
	OBSERVER_COUNT = COUNT(table) // NOLINT(bugprone-sizeof-expression): it holds pointers.
};

_Static_assert(OBSERVER_COUNT <= MOST_OBSERVERS, "each observer needs a slot");

void observers_register_all(void)
{
	for (size_t i = 0; i < OBSERVER_COUNT; i++)
		observer_register(table[i]);
}
