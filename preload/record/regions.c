#include "record/regions.h"

#include "record/call_stream.h"
#include "record/function_definitions.h"
#include "record/observer.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/pause.h"
#include "writer/definitions.h"

#define NAME_PREFIX TRACE_REGION_FAMILY ":"
#define BUCKETS 1024
#define MAX_NAMES 65536
/* The rest of a thread's frames are kept for calls. */
#define MAX_DEPTH (TRACE_MAX_DEPTH / 2)

struct region {
	struct region *next;
	struct arg_spec *spec;
	char name[];
};

static struct arg_spec *find(struct region **bucket, const char *name)
{
	const struct region *region = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	while (region && strcmp(region->name + strlen(NAME_PREFIX), name) != 0)
		region = region->next;
	return region ? region->spec : NULL;
}

static struct arg_spec *add(struct region **bucket, const char *name)
{
	static const struct catalog_function no_function = {.name = UINT32_MAX};
	static uint32_t count;

	if (count == MAX_NAMES)
		return NULL;
	struct region *region = memory_keep(sizeof *region + sizeof NAME_PREFIX + strlen(name));
	struct arg_spec *spec = memory_keep(sizeof *spec);
	if (!region || !spec)
		return NULL;
	count++;
	*region = (struct region){*bucket, spec};
	stpcpy(stpcpy(region->name, NAME_PREFIX), name);
	*spec = (struct arg_spec){.function = &no_function,
				  .symbol = region->name,
				  .id = arg_spec_next_id(),
				  .is_region = true,
				  .aggregate_rule.is_region = true};
	FOR_EACH_OBSERVER(observer, all_observers)
		spec->observers |= (unsigned)observer->wants_regions << *observer->slot;
	__atomic_store_n(bucket, region, __ATOMIC_RELEASE);
	return spec;
}

static struct arg_spec *defined_spec(const char *name)
{
	static struct region *buckets[BUCKETS];

	struct region **bucket = &buckets[hash_bytes(0, name, strlen(name)) % BUCKETS];
	struct arg_spec *spec = find(bucket, name);
	if (spec && is_defined(&spec->defined_in))
		return spec;
	critical_enter();
	spec = find(bucket, name);
	spec = spec ? spec : add(bucket, name);
	bool defined = spec && define_function(spec);
	critical_leave();
	return defined ? spec : NULL;
}

/* Frames are unwound by comparing stack positions. A region outlives the function that began it,
 * and must be unwound only with the traced call round it. So it gets a made-up position just below
 * that call's. */
static const struct saved_call *place_within(const struct frame *outer)
{
	if (outer && outer->spec->is_region)
		return outer->saved;
	uintptr_t above = outer ? (uintptr_t)outer->saved : 0;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (const struct saved_call *)(above - sizeof(uint64_t));
}

bool region_push(struct thread *self, const char *name, uintptr_t return_address)
{
	bool paused = is_paused();
	bool wanted = !paused && self->depth < MAX_DEPTH && !trace_file_has_stopped();
	struct arg_spec *spec = wanted ? defined_spec(name) : NULL;
	struct site *site = spec ? records_site(self, spec, return_address, NULL) : NULL;
	if (!site) {
		self->unrecorded_regions++;
		return paused;
	}
	struct frame *frame = &self->frames[self->depth];
	const struct frame *outer = self->depth > 0 ? frame - 1 : NULL;
	frame->saved = place_within(outer);
	frame->spec = spec;
	frame->site = site;
	frame->return_address = return_address;
	frame->source = NULL;
	frame->path = NULL;
	frame->stack = frame->notes_length = 0;
	frame->name = spec->function->name;
	frame->level = outer ? outer->level : 0;
	frame->unrecorded_regions = self->unrecorded_regions;
	self->unrecorded_regions = 0;
	record_enter(self, frame, 0, clock_ticks());
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	observers_after_entry(spec->observers, self);
	return true;
}

bool region_pop(struct thread *self)
{
	if (self->unrecorded_regions > 0) {
		self->unrecorded_regions--;
		return true;
	}
	if (self->depth == 0 || !self->frames[self->depth - 1].spec->is_region)
		return false;
	const struct frame *frame = &self->frames[self->depth - 1];
	uint64_t now = clock_ticks();
	observers_ending(frame->spec->observers, self, now, true);
	bool has_room = records_make_room(self);
	self->unrecorded_regions = frame->unrecorded_regions;
	self->depth--;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (has_room)
		record_leave(self, frame, 0, NULL, now);
	return true;
}
