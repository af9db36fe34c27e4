#include "record/call_records.h"

#include "record/clock.h"
#include "record/critical.h"
#include "record/definitions.h"
#include "record/summary.h"

/* Small at first, since most threads and processes make few calls. */
#define FIRST_CHUNK_SIZE (4U << 10)
#define CHUNK_DOUBLINGS 6

/* A site, and a call at it with every word changed. */
#define MAX_RECORD_SIZE ((8 + TRACE_MAX_WORDS) * VARINT_MAX_SIZE)
#define MAX_SITE_WORDS (SITE_HEADER_WORDS + (size_t)2 * TRACE_MAX_WORDS)

_Static_assert((TRACE_MAX_DEPTH + 2) * MAX_SITE_WORDS < SITE_ARENA_WORDS &&
		       TRACE_MAX_DEPTH < TRACE_MAX_SITES && TRACE_MAX_SITES < SITE_TABLE_SIZE,
	       "a new chunk must have sites for all the calls in flight and one more");

struct site *records_add_site(struct thread *self, const struct plan *plan,
			      uintptr_t return_address, const struct module *caller)
{
	size_t words = (size_t)plan->input_words + plan->output_words;
	struct site *site = site_at(self, (uint16_t)self->arena_used);
	uint32_t slot = self->site_count++;
	uint32_t tag = TRACE_FIRST_SHORT_ENTER + 2 * slot;
	*site = (struct site){plan, return_address, NULL, slot, tag < UINT8_MAX ? tag : 0};
	memset(site->words, 0, words * sizeof *site->words);
	*site_entry(self, plan, return_address) = (uint16_t)self->arena_used;
	self->arena_used += SITE_HEADER_WORDS + words;

	uint8_t *out = varint_put(self->chunk.cursor + 1, plan->id);
	out = varint_put(out, caller ? caller->id : 0);
	out = varint_put(out, return_address - (caller ? caller->base : 0));
	out = varint_put(out, plan->input_words);
	out = varint_put(out, plan->output_words);
	records_commit(self, TRACE_SITE, out);
	return site;
}

static void restate(struct thread *self, struct frame *frame)
{
	frame->site = site_at(self, *site_entry(self, frame->plan, frame->return_address));
	if (!frame->site)
		frame->site = records_add_site(self, frame->plan, frame->return_address,
					       module_containing(frame->return_address));
	if (self->summary && frame->stack)
		record_number(self, TRACE_STACK, frame->stack);
	uint64_t changed = 0;
	for (unsigned i = 0; i < frame->plan->input_words; i++)
		changed |= (uint64_t)(frame->inputs[i] != frame->site->words[i]) << i;

	uint8_t *out = varint_put(self->chunk.cursor + 1, frame->site->slot);
	out = varint_put(out, self->last_ticks - frame->start);
	out = put_changes(out, changed, frame->inputs, frame->site->words);
	records_commit(self, TRACE_IN_FLIGHT, out);
	/* The half is not committed yet, so the tags need not come last. */
	if (self->summary)
		self->chunk.cursor = mempcpy(self->chunk.cursor, frame->notes, frame->notes_length);
}

void records_commit_note(struct thread *self, uint8_t tag, uint8_t *end)
{
	const uint8_t *record = self->chunk.cursor;
	size_t size = (size_t)(end - record);
	records_commit(self, tag, end);
	struct frame *frame = self->depth > 0 ? &self->frames[self->depth - 1] : NULL;
	if (frame && frame->notes_length + size <= sizeof frame->notes) {
		memcpy(frame->notes + frame->notes_length, record, size);
		frame->notes_length += size;
	}
}

uint32_t records_least_room(const struct thread *self)
{
	return 3 * MAX_RECORD_SIZE +
	       self->depth * (MAX_RECORD_SIZE + TALLY_MAX_NOTES + VARINT_MAX_SIZE);
}

void records_begin(struct thread *self, uint8_t *end)
{
	self->limit = end - MAX_RECORD_SIZE;
	memset(self->site_table, 0, sizeof self->site_table);
	self->site_count = 0;
	self->arena_used = FIRST_SITE_POSITION;
	for (uint32_t i = 0; i < self->depth; i++)
		restate(self, &self->frames[i]);
}

void records_flush(struct thread *self)
{
	if (self->summary)
		summary_flush(self);
	else
		chunk_flush(&self->chunk);
}

static bool open_next_chunk(struct thread *self)
{
	chunk_close(&self->chunk);
	self->limit = NULL;
	if (!self->stream) {
		thread_enrol(self);
		self->last_ticks = clock_ticks();
	}
	uint32_t usual = FIRST_CHUNK_SIZE << self->doublings;
	self->doublings += self->doublings < CHUNK_DOUBLINGS;
	uint32_t least = sizeof(struct trace_chunk) + records_least_room(self);
	uint32_t size = usual > least ? usual : least;
	if (trace_file_turns_to_summary(size))
		return summary_adopt(self) && summary_turn(self);
	if (!chunk_open(&self->chunk, (struct trace_chunk){
					      .kind = TRACE_CHUNK_CALLS,
					      .size = size,
					      .stream = self->stream,
					      .sequence = self->sequence++,
					      .tid = self->tid,
					      .base_ticks = self->last_ticks,
				      }))
		return false;
	records_begin(self, self->chunk.base + self->chunk.size);
	return true;
}

bool records_start_chunk(struct thread *self)
{
	if (trace_file_has_stopped() && !self->chunk.base)
		return false;
	if (self->summary)
		return summary_turn(self);
	critical_enter();
	bool opened = open_next_chunk(self);
	critical_leave();
	return opened;
}

static bool define_call(struct plan *plan, struct module *caller)
{
	if (is_defined(&plan->defined_in) && (!caller || is_defined(&caller->defined_in)))
		return true;
	if (trace_file_has_stopped())
		return false;
	critical_enter();
	bool defined = define_function(plan) && (!caller || define_module(caller));
	critical_leave();
	return defined;
}

struct site *records_prepare_site(struct thread *self, struct plan *plan, uintptr_t return_address)
{
	if (trace_file_has_stopped() && !self->chunk.base)
		return NULL;
	struct module *caller = module_containing(return_address);
	if (!define_call(plan, caller))
		return NULL;
	/* Calls lie after their definitions, so that any start of the file can be read. */
	bool fits = records_have_room(self) && self->site_count < TRACE_MAX_SITES &&
		    self->arena_used + MAX_SITE_WORDS <= SITE_ARENA_WORDS &&
		    (self->summary || self->chunk.offset > definitions_offset());
	if (!fits && !records_start_chunk(self))
		return NULL;
	struct site *site = site_at(self, *site_entry(self, plan, return_address));
	return site ? site : records_add_site(self, plan, return_address, caller);
}
