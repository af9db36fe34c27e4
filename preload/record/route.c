#include "record/route.h"

#include "record/pause.h"
#include "record/plan.h"

extern const char trampoline[] __attribute__((visibility("hidden")));

static bool is_recorded(const struct hook *hook)
{
	return hook->selected && !is_paused();
}

uintptr_t recording_entry(const struct plan *plan)
{
	bool is_quick = plan->quick.entry && !__atomic_load_n(&plan->is_special, __ATOMIC_RELAXED);
	return is_quick ? plan->quick.entry : (uintptr_t)trampoline;
}

/* A GPU function's handles are followed even while it is paused. */
static uintptr_t entry_for(const struct hook *hook)
{
	const struct plan *plan = __atomic_load_n(&hook->plan, __ATOMIC_ACQUIRE);
	if (!plan || plan->gpu)
		return (uintptr_t)trampoline;
	return is_recorded(hook) ? recording_entry(plan) : hook->target;
}

/* Of two threads that do this at once, the one that stored an older choice goes round again. */
void hook_route(struct hook *hook)
{
	bool recorded;
	uintptr_t entry;
	do {
		recorded = is_recorded(hook);
		entry = entry_for(hook);
		__atomic_store_n(&hook->recorded, recorded, __ATOMIC_RELAXED);
		__atomic_store_n(&hook->entry, entry, __ATOMIC_RELEASE);
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	} while (recorded != is_recorded(hook) || entry != entry_for(hook));
}
