#include "features/gpu/timed_calls.h"

#include "record/summary/totals.h"
#include "runtime/memory.h"

struct timed_call {
	struct timed_call *caller; /* or the next that is unused */
	struct aggregate_entry *entry;
	uint64_t ns;
	uint32_t awaited;
	uint32_t references;
};

static struct timed_call *unused;

static bool is_timed(const struct timed_call *call)
{
	return call->entry && call->awaited == 0 && call->ns > 0;
}

static void release(struct timed_call *call)
{
	while (call && --call->references == 0) {
		struct timed_call *caller = call->caller;
		call->caller = unused;
		unused = call;
		call = caller;
	}
}

struct timed_call *timed_call_open(struct timed_call *caller)
{
	struct timed_call *call = unused ? unused : memory_keep_for_trace(sizeof *call);
	if (!call)
		return NULL;
	unused = call->caller;
	*call = (struct timed_call){.caller = caller, .references = 1};
	if (caller)
		caller->references++;
	return call;
}

void timed_call_close(struct timed_call *call, struct aggregate_entry *entry)
{
	if (!call)
		return;
	call->entry = entry;
	if (is_timed(call))
		totals_add_timed_calls(entry, 1, call->ns);
	release(call);
}

void timed_call_add_launch(struct timed_call *call, bool is_awaited)
{
	if (call)
		call->references++;
	for (; call; call = call->caller)
		call->awaited += is_awaited;
}

void timed_call_add_work(struct timed_call *call, uint64_t ns, bool was_awaited)
{
	for (; call; call = call->caller) {
		bool was_timed = is_timed(call);
		call->ns += ns;
		call->awaited -= was_awaited;
		if (is_timed(call))
			totals_add_timed_calls(call->entry, !was_timed, was_timed ? ns : call->ns);
	}
}

void timed_call_forget_launch(struct timed_call *call)
{
	release(call);
}

void timed_calls_forget(void)
{
	unused = NULL;
}
