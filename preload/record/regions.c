#include "record/regions.h"

#include "record/call_records.h"
#include "record/clock.h"
#include "record/critical.h"
#include "record/definitions.h"
#include "record/live.h"
#include "record/memory.h"
#include "record/pause.h"

#define NAME_PREFIX TRACE_REGION_FAMILY ":"
#define BUCKETS 1024
#define MAX_NAMES 65536
/* The rest of a thread's frames are kept for calls. */
#define MAX_DEPTH (TRACE_MAX_DEPTH / 2)

struct region {
	struct region *next;
	struct plan *plan;
	char name[];
};

static struct plan *find(struct region **bucket, const char *name)
{
	const struct region *region = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	while (region && strcmp(region->name + strlen(NAME_PREFIX), name) != 0)
		region = region->next;
	return region ? region->plan : NULL;
}

static struct plan *add(struct region **bucket, const char *name)
{
	static const struct catalog_function no_function = {.name = UINT32_MAX};
	static uint32_t count;

	if (count == MAX_NAMES)
		return NULL;
	struct region *region = memory_keep(sizeof *region + sizeof NAME_PREFIX + strlen(name));
	struct plan *plan = memory_keep(sizeof *plan);
	if (!region || !plan)
		return NULL;
	count++;
	*region = (struct region){*bucket, plan};
	stpcpy(stpcpy(region->name, NAME_PREFIX), name);
	*plan = (struct plan){.function = &no_function,
			      .symbol = region->name,
			      .id = plan_next_id(),
			      .is_region = true,
			      .tally_rule.is_region = true};
	__atomic_store_n(bucket, region, __ATOMIC_RELEASE);
	return plan;
}

static struct plan *defined_plan(const char *name)
{
	static struct region *buckets[BUCKETS];

	struct region **bucket = &buckets[hash_bytes(0, name, strlen(name)) % BUCKETS];
	struct plan *plan = find(bucket, name);
	if (plan && is_defined(&plan->defined_in))
		return plan;
	critical_enter();
	plan = find(bucket, name);
	plan = plan ? plan : add(bucket, name);
	bool defined = plan && define_function(plan);
	critical_leave();
	return defined ? plan : NULL;
}

/* A region outlives the function that began it. It is left only with the call that it is in, so it
 * takes a place on the stack just below that call's. */
static const struct saved_call *place_within(const struct frame *outer)
{
	if (outer && outer->plan->is_region)
		return outer->saved;
	uintptr_t above = outer ? (uintptr_t)outer->saved : 0;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (const struct saved_call *)(above - sizeof(uint64_t));
}

bool region_push(struct thread *self, const char *name, uintptr_t return_address)
{
	bool paused = is_paused();
	bool wanted = !paused && self->depth < MAX_DEPTH && !trace_file_has_stopped();
	struct plan *plan = wanted ? defined_plan(name) : NULL;
	struct site *site = plan ? records_site(self, plan, return_address) : NULL;
	if (!site) {
		self->unrecorded_regions++;
		return paused;
	}
	struct frame *frame = &self->frames[self->depth];
	const struct frame *outer = self->depth > 0 ? frame - 1 : NULL;
	frame->saved = place_within(outer);
	frame->plan = plan;
	frame->site = site;
	frame->return_address = return_address;
	frame->stack = frame->notes_length = 0;
	frame->name = plan->function->name;
	frame->level = outer ? outer->level : 0;
	frame->unrecorded_regions = self->unrecorded_regions;
	self->unrecorded_regions = 0;
	record_enter(self, frame, 0, clock_ticks());
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	live_entered(self);
	return true;
}

bool region_pop(struct thread *self)
{
	if (self->unrecorded_regions > 0) {
		self->unrecorded_regions--;
		return true;
	}
	if (self->depth == 0 || !self->frames[self->depth - 1].plan->is_region)
		return false;
	const struct frame *frame = &self->frames[self->depth - 1];
	uint64_t now = clock_ticks();
	live_ending(self, now, true);
	bool has_room = records_make_room(self);
	self->unrecorded_regions = frame->unrecorded_regions;
	self->depth--;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (has_room)
		record_leave(self, frame, 0, NULL, now);
	return true;
}
