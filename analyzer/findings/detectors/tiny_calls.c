/* A flood of calls that are too small to be worth making one by one. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "common/client/bench_line.h"
#include "findings/detector.h"
#include "model/communication.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <stdlib.h>

#define TINY_NS 2000
#define FEWEST_IN_FLOOD 10000
#define FLOOD_SHARE 4 /* tiny calls must take a quarter of the traced time */

_Static_assert(REPEAT_LIMIT_NS <= TINY_NS, "a sum of repeats must be judged as each of them is");

static const struct finding_kind tiny_calls = {.id = "tiny-calls", .severity = SEVERITY_NOTE};

/* The tiny calls from one site. */
struct site_use {
	bool is_users;
	uint64_t calls;
	struct call_copy first;
};

/* Of the process whose calls are being read. */
struct flood {
	struct hash_table sites; /* of struct site_use */
	const struct site_use *commonest;
	uint64_t calls;
	uint64_t tiny_ns;
	uint64_t traced_ns;
};

/* Work on a device is tiny if launching it takes longer than doing it. Only a summary is judged
 * so: in a full trace, gpu-idle can tell whether the launches held up the device. */
static bool is_tiny(const struct call *call)
{
	if (!call->function->routine->is_gpu)
		return call->elapsed_ns < TINY_NS * call->count;
	struct timed_calls timed = call_timed_on_device(call);
	return call->thread->process->is_summarised && timed.count > 0 &&
	       timed.device_ns / timed.count < call->elapsed_ns / call->count;
}

/* A user cannot batch the calls that R's lm or a sparse solver makes for them. Launches on a device
 * can be batched whoever makes them, by capturing them in a graph. */
static struct site_use *use_of(struct flood *flood, const struct call *call)
{
	uint64_t key = hash_word(hash_word(0, (uintptr_t)call->site_object), call->site_offset);
	key = hash_word(key, (uintptr_t)call->function);
	struct site_use *use = hash_table_find(&flood->sites, key, NULL, NULL);
	if (!use) {
		use = hash_table_obtain(&flood->sites, key, sizeof *use);
		copy_call(&use->first, call);
		use->is_users = call_has_bench_line(call) &&
				(call->function->routine->is_gpu || call_is_from_users_code(call));
	}
	return use;
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct flood *flood = state;
	if (call->ending != ENDED_BY_RETURN || call->count == 0 || call_communicates(call))
		return;
	flood->traced_ns += cost_ns(call->elapsed_ns, call->device_ns);
	struct site_use *use = is_tiny(call) ? use_of(flood, call) : NULL;
	if (!use || !use->is_users)
		return;
	use->calls += call->count;
	flood->calls += call->count;
	flood->tiny_ns += call->elapsed_ns;
	if (!flood->commonest || use->calls > flood->commonest->calls)
		flood->commonest = use;
}

static void report(const struct flood *flood, struct finding_list *list)
{
	const struct call *example = &flood->commonest->first.call;
	struct finding *finding = finding_advise(list, &tiny_calls, 0, example, flood->tiny_ns);
	if (!finding)
		return;
	finding->message = format_text(
		"%" PRIu64 " tiny calls, chiefly to %s, took %s of the %s in traced calls",
		flood->calls, example->function->routine->name, duration_text(flood->tiny_ns).text,
		duration_text(flood->traced_ns).text);
	finding->fix = format_text(
		"%s",
		example->function->routine->is_gpu
			? "Use a batched function, or capture the loop in a graph."
			: "Make fewer and larger calls, or write the small loops out in place.");
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)process;
	struct flood *flood = state;
	if (flood->calls >= FEWEST_IN_FLOOD && flood->tiny_ns >= flood->traced_ns / FLOOD_SHARE)
		report(flood, context->list);
	hash_table_free(&flood->sites, free);
	*flood = (struct flood){0};
}

const struct detector tiny_calls_detector = {
	.kinds = {&tiny_calls},
	.state_size = sizeof(struct flood),
	.call_classes = PROGRAMS_CALLS,
	.add_call = add_call,
	.end_process = end_process,
};
