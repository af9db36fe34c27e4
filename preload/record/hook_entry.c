#include "record/hook_entry.h"

#include "record/counting/rule.h"
#include "record/fast_path.h"
#include "record/observer.h"
#include "runtime/pause.h"
#include "runtime/span/leader.h"

static uintptr_t slow_entry;
static uintptr_t waiting_entry;

void hook_entries_use(uintptr_t trampoline)
{
	slow_entry = trampoline;
}

void hook_entries_await_leader_at(uintptr_t entry)
{
	waiting_entry = entry;
}

struct arg_spec *hook_make_spec(struct hook *hook)
{
	struct arg_spec *spec = arg_spec_make(hook);
	if (!spec)
		return NULL;
	spec->was_called_directly = hook->was_called_directly;
	fast_path_prepare(spec);
	counting_rule_prepare(spec);
	/* Rounding up reads one word past the arguments. They start at a multiple of 16 bytes, so
	 * that word is on the same page. */
	hook->stack_words = spec->stack_words + spec->stack_words % 2;
	return spec;
}

static bool is_recorded(const struct hook *hook)
{
	return hook->selected && !is_paused();
}

static unsigned observers_of_every_call(const struct arg_spec *spec)
{
	return __atomic_load_n(&spec->observers, __ATOMIC_RELAXED) & ~spec->fast.spared_observers;
}

uintptr_t recording_entry(const struct arg_spec *spec)
{
	if (observers_of_every_call(spec))
		return slow_entry;
	uintptr_t fast_entry = __atomic_load_n(&spec->counting.is_in_use, __ATOMIC_RELAXED)
				       ? fast_path_counting_entry(spec)
				       : fast_path_entry(spec);
	return fast_entry ? fast_entry : slow_entry;
}

static bool is_observed_while_paused(const struct arg_spec *spec)
{
	FOR_EACH_OBSERVER(observer, observers_of_every_call(spec))
		if (observer->wants_while_paused && observer->wants_while_paused(spec))
			return true;
	return false;
}

static uintptr_t entry_for(const struct hook *hook)
{
	const struct arg_spec *spec = __atomic_load_n(&hook->spec, __ATOMIC_ACQUIRE);
	if (spec && is_recorded(hook) && poll_may_be_counted(spec))
		return fast_path_poll_entry(spec) ? fast_path_poll_entry(spec) : slow_entry;
	if (!spec || is_observed_while_paused(spec))
		return slow_entry;
	if (is_idle() && has_leader())
		return waiting_entry ? waiting_entry : slow_entry;
	return is_recorded(hook) ? recording_entry(spec) : hook->target;
}

/* Two threads may run this at once. Each checks its choice again after storing it, so an outdated
 * choice cannot be the last one stored. */
void hook_update_entry(struct hook *hook)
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

bool hook_set_observed(struct hook *hook, unsigned slot, bool is_observed)
{
	unsigned bit = 1U << slot;
	unsigned *set = &hook->spec->observers;
	unsigned before = is_observed ? __atomic_fetch_or(set, bit, __ATOMIC_SEQ_CST)
				      : __atomic_fetch_and(set, ~bit, __ATOMIC_SEQ_CST);
	hook_update_entry(hook);
	return (before & bit) != (is_observed ? bit : 0);
}
