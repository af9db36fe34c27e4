#include "features/gpu/replays.h"

#include "common/base/count.h"
#include "features/gpu/kept_calls.h"
#include "features/gpu/replay_plan.h"
#include "record/summary/totals.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/pause.h"
#include "writer/definitions.h"
#include "writer/texts.h"
#include "writer/trace_space.h"

#include <sys/mman.h>

#define MOST_WHOLE_ENTRIES 16384
#define MOST_POOLS 65536
#define LAUNCH_SLOTS (1U << 16)
/* A launch whose kernels have all been reported is kept for so many more, since its copies and
 * fills may come later. */
#define FINISHED_LAUNCHES_KEPT 256
/* A program that changes its graph for each launch leaves a plan with each. If CUPTI does not
 * report all their kernels, only this limit releases them soon. */
#define MOST_RETIRED_BYTES ((size_t)32 << 20)
#define FLUSH_PERIOD_NS 100000000

/* Launches wait here for their work, in a ring. */
struct launch {
	struct launch *next; /* in its bucket */
	struct replay_plan *plan;
	uint32_t correlation;
	uint32_t awaited;
};

static struct replays {
	const char *section; /* of its facts */
	uint32_t generation;
	unsigned noted_gaps;
	uint64_t next_flush_ns;
	uint64_t launch_count;
	uint64_t oldest_launch; /* those before it are forgotten */
	struct aggregate_budget budget;
	struct totals totals;
	struct launch launches[LAUNCH_SLOTS];
	struct launch *buckets[LAUNCH_SLOTS];
} * replays;

static uint32_t epoch;

/* In the order of their bits. */
static const char *const gap_facts[] = {"graph_unseen", "graph_conditional", "graph_paused",
					"graph_unmatched"};

static void note_gaps(unsigned gaps)
{
	for (size_t i = 0; i < COUNT(gap_facts); i++)
		if ((gaps & ~replays->noted_gaps) >> i & 1)
			define_late_fact(replays->section, gap_facts[i], FACT_TEXT, "yes");
	replays->noted_gaps |= gaps;
}

/* A child of fork must not touch its parent's totals. */
static bool have_totals(void)
{
	return replays && is_defined(&replays->generation);
}

static void start_epoch(void)
{
	epoch++;
	replays->budget = (struct aggregate_budget){.most_pools = MOST_POOLS};
	for (int level = 0; level < AGGREGATE_LEVELS; level++)
		replays->budget.most_whole[level] = MOST_WHOLE_ENTRIES;
	aggregate_budget_note_use(&replays->budget, trace_summary_percent());
}

static bool open_totals(const char *section)
{
	if (have_totals())
		return true;
	if (trace_file_has_stopped() || !definition_begin() ||
	    !(replays = memory_map(sizeof *replays)))
		return false;
	replays->section = section;
	replays->generation = trace_file_generation();
	start_epoch();
	totals_start(&replays->totals, TRACE_REPLAY_STREAM, &replays->budget);
	define_late_fact(replays->section, "graphs", FACT_TEXT, TRACE_GRAPHS_COUNTED);
	return true;
}

static struct replay_plan *plan_of(uintptr_t executable, const char *section)
{
	if (is_paused() || trace_file_has_stopped() || !open_totals(section))
		return NULL;
	struct graph *graph = graph_find(executable);
	if (!graph && (graph = graph_create(executable))) {
		graph->is_executable = true;
		graph->gaps = GAP_UNSEEN;
	}
	return graph ? replay_plan_for(graph, &replays->totals.aggregate, epoch) : NULL;
}

static struct launch **link_to(uint32_t correlation)
{
	struct launch **link = &replays->buckets[hash_word(0, correlation) % LAUNCH_SLOTS];
	while (*link && (*link)->correlation != correlation)
		link = &(*link)->next;
	return link;
}

static void forget_launch(struct launch *launch)
{
	if (!launch->plan)
		return;
	*link_to(launch->correlation) = launch->next;
	replay_plan_release(launch->plan);
	launch->plan = NULL;
}

struct launch_request {
	uintptr_t executable;
	const char *section;
	uint32_t correlation;
	bool is_expected;
};

static void expect(void *context)
{
	struct launch_request *request = context;
	struct replay_plan *plan = plan_of(request->executable, request->section);
	if (!plan || plan->is_inside_library || *link_to(request->correlation))
		return;
	while (replays->oldest_launch + LAUNCH_SLOTS <= replays->launch_count ||
	       (replays->oldest_launch < replays->launch_count &&
		retired_plan_bytes() > MOST_RETIRED_BYTES))
		forget_launch(&replays->launches[replays->oldest_launch++ % LAUNCH_SLOTS]);
	struct launch *launch = &replays->launches[replays->launch_count++ % LAUNCH_SLOTS];
	*launch = (struct launch){NULL, plan, request->correlation, plan->kernels};
	*link_to(request->correlation) = launch;
	plan->references++;
	for (uint32_t i = 0; i < plan->count_count; i++)
		totals_add_launches(plan->counts[i].entry, (int)plan->counts[i].kernels,
				    (int)plan->counts[i].kernels);
	request->is_expected = true;
}

bool replay_expect(uintptr_t executable, uint32_t correlation)
{
	struct launch_request request = {executable, "cuda", correlation, false};
	critical_run(expect, &request);
	return request.is_expected;
}

static void count(void *context)
{
	const struct launch_request *request = context;
	const struct replay_plan *plan = plan_of(request->executable, request->section);
	if (!plan)
		return;
	note_gaps(plan->gaps);
	uint64_t now = clock_ticks();
	for (uint32_t i = 0; i < plan->count_count; i++)
		totals_add_replays(plan->counts[i].entry, plan->counts[i].calls, now);
	uint64_t now_ns = clock_monotonic_ns();
	if (now_ns >= replays->next_flush_ns) {
		replays->next_flush_ns = now_ns + FLUSH_PERIOD_NS;
		replays_flush();
	}
}

void replay_count(uintptr_t executable, const char *section)
{
	critical_run(count, &(struct launch_request){executable, .section = section});
}

/* A call counts as timed once all its kernels of one replay have been reported. */
static void time_calls(struct replay_step *node, const struct device_work *work)
{
	for (struct replay_step *step = node; step; step = step->caller) {
		if (step->correlation != work->correlation)
			step->ns = step->timed_kernels = 0;
		step->correlation = work->correlation;
		bool was_timed = step->ns > 0 && step->timed_kernels >= step->kernels;
		step->ns += work->duration_ns;
		step->timed_kernels += work->kind == TRACE_DEVICE_KERNEL;
		if (step->is_call && step->ns > 0 && step->timed_kernels >= step->kernels)
			totals_add_timed_calls(step->entry, !was_timed,
					       was_timed ? work->duration_ns : step->ns);
	}
}

static void note_kernel_reported(struct launch *launch, struct aggregate_entry *entry)
{
	if (launch->awaited == 0)
		return;
	totals_add_launches(entry, 0, -1);
	if (--launch->awaited > 0)
		return;
	size_t position = (size_t)(launch - replays->launches);
	struct launch *older =
		&replays->launches[(position - FINISHED_LAUNCHES_KEPT) % LAUNCH_SLOTS];
	if (older->plan && older->awaited == 0)
		forget_launch(older);
}

/* If all the graph's kernels are known, this one has already been counted, as some other. */
static struct aggregate_entry *credit_by_name(struct launch *launch, const struct device_work *work,
					      struct text *kernel)
{
	const struct replay_plan *plan = launch->plan;
	struct aggregate_entry *entry =
		graph_kernel_place(&replays->totals.aggregate, plan->caller, plan->launch, kernel);
	if (!(plan->gaps & (GAP_UNSEEN | GAP_CONDITIONAL))) {
		note_gaps(GAP_UNMATCHED);
		note_kernel_reported(launch, plan->last_kernels_entry);
	} else if (entry) {
		totals_add_replays(entry, 1, clock_ticks());
		totals_add_timed_calls(entry, 1, work->duration_ns);
	}
	return entry;
}

/* After an update the nodes were paired by their order, so the kernel's name must agree. */
static struct replay_step *step_for(struct replay_plan *plan, uint64_t node_id, const char *name)
{
	const struct node_id *found = node_ids_find(&plan->ids, node_id);
	struct replay_step *step = found->id ? &plan->steps[found->position] : NULL;
	if (step && plan->was_updated && name && step->kernel &&
	    step->kernel != text_keep(name, SIZE_MAX))
		return NULL;
	return step;
}

void replay_credit(struct device_work *work, uint64_t node_id, const char *name)
{
	struct launch *launch = have_totals() ? *link_to(work->correlation) : NULL;
	struct replay_step *step = launch ? step_for(launch->plan, node_id, name) : NULL;
	struct text *kernel = step ? step->kernel : NULL;
	if (name && !kernel && trace_file_generation() != 0)
		kernel = text_keep(name, SIZE_MAX);
	work->kernel = text_id(kernel);
	struct aggregate_entry *entry = step ? step->entry : NULL;
	if (entry) {
		time_calls(step, work);
		if (work->kind == TRACE_DEVICE_KERNEL)
			note_kernel_reported(launch, entry);
	} else if (launch && !step && work->kind == TRACE_DEVICE_KERNEL) {
		entry = credit_by_name(launch, work, kernel);
	}
	if (entry) {
		totals_add_device_time(entry, work->duration_ns);
		work->entry = entry->id;
	}
}

void replays_flush(void)
{
	if (have_totals())
		totals_flush(&replays->totals);
}

void replays_seal(void)
{
	if (have_totals() && totals_flush(&replays->totals))
		totals_seal(&replays->totals);
}

void replays_checkpoint(void)
{
	replays_seal();
	if (!have_totals())
		return;
	totals_cut(&replays->totals);
	start_epoch();
}

void replays_release(void)
{
	if (!replays)
		return;
	for (uint32_t i = 0; i < LAUNCH_SLOTS && i < replays->launch_count; i++)
		forget_launch(&replays->launches[i]);
	if (have_totals())
		totals_release(&replays->totals);
	forget_late_facts(replays->section, "graphs");
	for (size_t i = 0; i < COUNT(gap_facts); i++)
		forget_late_facts(replays->section, gap_facts[i]);
	munmap(replays, sizeof *replays);
	replays = NULL;
}
