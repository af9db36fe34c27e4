#include "features/gpu/replay_plan.h"

#include "features/gpu/kept_calls.h"
#include "runtime/memory.h"

#include <sys/mman.h>

#define COUNT_SLOTS 4096

static size_t retired_bytes;

/* The calls that are open at a launch. Replays count under the callers, beside the launch. */
struct launch_place {
	uint32_t depth;
	const struct frame *launch; /* the outermost of the runtime's and the driver's, or NULL */
	uint64_t hash;
};

static bool launches_graph(const struct arg_spec *spec)
{
	return spec->is_gpu && strstr(catalog_text(spec->function->name), "GraphLaunch");
}

/* A frame lacks its spec only if the launch itself is not recorded. */
static struct launch_place find_place(void)
{
	const struct thread *self = this_thread;
	struct launch_place place = {0};
	for (; self && place.depth < self->depth; place.depth++) {
		const struct frame *frame = &self->frames[place.depth];
		if (!frame->spec)
			break;
		place.hash = hash_word(place.hash, (uintptr_t)call_keep(frame));
		if (launches_graph(frame->spec)) {
			place.launch = frame;
			break;
		}
	}
	return place;
}

static void place_callers(struct replay_plan *plan, const struct launch_place *place,
			  struct aggregate *aggregate)
{
	for (uint32_t i = 0; i < place->depth; i++) {
		const struct frame *frame = &this_thread->frames[i];
		const struct kept_call *call = call_keep(frame);
		struct aggregate_entry *entry =
			call ? kept_call_place(aggregate, plan->caller, call) : NULL;
		plan->caller = entry ? entry : plan->caller;
		plan->is_inside_library |= frame->spec->is_gpu;
	}
	plan->launch = place->launch ? call_keep(place->launch) : NULL;
}

static void make_step(struct replay_plan *plan, uint32_t position, const struct graph_item *item,
		      struct aggregate *aggregate)
{
	struct replay_step *step = &plan->steps[position];
	step->caller = item->caller ? step - item->caller : NULL;
	step->kernel = item->kernel;
	struct aggregate_entry *caller = step->caller ? step->caller->entry : plan->caller;
	if (item->kind == ITEM_CHILD_GRAPH || item->is_disabled || (step->caller && !caller))
		return;
	if (item->kind == ITEM_CALL) {
		step->entry = kept_call_place(aggregate, caller, item->call);
		step->is_call = true;
		return;
	}
	step->is_call = !step->caller && item->kind == ITEM_KERNEL && !item->is_filtered_out;
	if (step->is_call && !item->kernel) {
		plan->gaps |= GAP_UNSEEN;
		return;
	}
	if (step->is_call)
		step->entry = graph_kernel_place(aggregate, caller, plan->launch, item->kernel);
	else if (step->caller)
		step->entry = caller;
	node_ids_add(&plan->ids, item->earlier_id, position);
	node_ids_add(&plan->ids, item->id, position);
	for (struct replay_step *up = step; up && step->entry; up = up->caller) {
		up->kernels += item->kind == ITEM_KERNEL;
		up->nodes++;
	}
}

/* A model's layers repeat a few calls many times, so most steps share a count. A clash of slots
 * only gives an entry a second one. */
static struct replay_count *count_for(struct replay_plan *plan, struct aggregate_entry *entry)
{
	static uint32_t slots[COUNT_SLOTS];

	uint32_t *slot = &slots[entry->id % COUNT_SLOTS];
	if (*slot >= plan->count_count || plan->counts[*slot].entry != entry) {
		*slot = plan->count_count++;
		plan->counts[*slot].entry = entry;
	}
	return &plan->counts[*slot];
}

static void add_counts(struct replay_plan *plan, const struct graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		const struct replay_step *step = &plan->steps[i];
		if (!step->entry || step->nodes == 0)
			continue;
		struct replay_count *count = count_for(plan, step->entry);
		bool is_kernel = graph->items[i].kind == ITEM_KERNEL;
		count->calls += step->is_call;
		count->kernels += is_kernel;
		plan->kernels += is_kernel;
		if (is_kernel)
			plan->last_kernels_entry = step->entry;
	}
}

static struct replay_plan *make_plan(const struct graph *graph, const struct launch_place *place,
				     struct aggregate *aggregate)
{
	size_t id_slots = node_ids_size((size_t)2 * graph->count);
	size_t size = sizeof(struct replay_plan) + id_slots * sizeof(struct node_id) +
		      graph->count * (sizeof(struct replay_step) + sizeof(struct replay_count));
	struct replay_plan *plan = memory_map(size);
	if (!plan)
		return NULL;
	*plan = (struct replay_plan){.size = size,
				     .references = 1,
				     .place = place->hash,
				     .gaps = graph->gaps,
				     .was_updated = graph->was_updated};
	plan->counts = (struct replay_count *)(plan->steps + graph->count);
	plan->ids = (struct node_ids){(struct node_id *)(plan->counts + graph->count), id_slots};
	place_callers(plan, place, aggregate);
	for (uint32_t i = 0; i < graph->count; i++)
		make_step(plan, i, &graph->items[i], aggregate);
	add_counts(plan, graph);
	return plan;
}

/* The graph gives up its reference. */
static void retire(struct replay_plan *plan)
{
	retired_bytes += plan ? plan->size : 0;
	replay_plan_release(plan);
}

size_t retired_plan_bytes(void)
{
	return retired_bytes;
}

struct replay_plan *replay_plan_for(struct graph *graph, struct aggregate *aggregate,
				    uint32_t epoch)
{
	struct launch_place place = find_place();
	struct replay_plan **plans = graph->plans;
	for (size_t i = 0; i < PLANS_OF_A_GRAPH && plans[i]; i++)
		if (plans[i]->place == place.hash && plans[i]->epoch == epoch)
			return plans[i];
	struct replay_plan *plan = make_plan(graph, &place, aggregate);
	if (!plan)
		return NULL;
	plan->epoch = epoch;
	retire(plans[PLANS_OF_A_GRAPH - 1]);
	memmove(plans + 1, plans, (PLANS_OF_A_GRAPH - 1) * sizeof(struct replay_plan *));
	return plans[0] = plan;
}

void replay_plan_release(struct replay_plan *plan)
{
	if (!plan || --plan->references > 0)
		return;
	retired_bytes -= plan->size;
	munmap(plan, plan->size);
}

void graph_release_plans(struct graph *graph)
{
	for (size_t i = 0; i < PLANS_OF_A_GRAPH; i++) {
		retire(graph->plans[i]);
		graph->plans[i] = NULL;
	}
}
