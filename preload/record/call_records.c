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
	uint32_t room = 3 * MAX_RECORD_SIZE;
	for (const struct frame *frame = self->frames; frame < self->frames + self->depth; frame++)
		room += (9 + frame->plan->input_words) * VARINT_MAX_SIZE + frame->notes_length;
	return room;
}

void records_begin(struct thread *self, uint8_t *end)
{
	static uint32_t epochs;

	__atomic_store_n(&self->sites_epoch, __atomic_add_fetch(&epochs, 1, __ATOMIC_RELAXED),
			 __ATOMIC_SEQ_CST);
	self->is_in_gap = false;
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

void records_note_gap(struct thread *self)
{
	if (!self->chunk.base || self->is_in_gap)
		return;
	self->is_in_gap = true;
	/* A record that a signal handler jumped out of may have left some bytes here. */
	memset(self->chunk.cursor + 1, 0, 2);
	if (self->depth > 0)
		records_commit(self, TRACE_GAP, self->chunk.cursor + 2);
}

void records_note_missed_call(void)
{
	if (trace_file_has_stopped())
		return;
	critical_enter();
	trace_file_note_missed(1);
	critical_leave();
}

/* The old chunk is kept until there is a new one, so that it can say if there will be a gap. */
static void open_next_chunk(void *context)
{
	struct thread *self = context;
	if (!self->stream) {
		thread_enrol(self);
		self->last_ticks = clock_ticks();
	}
	if (!self->is_in_gap || (!chunk_is_stored(&self->chunk) && trace_file_open()))
		chunk_seal(&self->chunk);
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_CALLS,
		.size = FIRST_CHUNK_SIZE << self->doublings,
		.stream = self->stream,
		.sequence = self->sequence,
		.tid = self->tid,
		.base_ticks = self->last_ticks,
	};
	uint32_t least = sizeof header + records_least_room(self);
	struct chunk next;
	bool is_stored = chunk_is_stored(&self->chunk);
	if (is_stored && trace_turns_to_summary(least)) {
		records_note_gap(self);
		chunk_close(&self->chunk);
		self->limit = NULL;
		if (summary_adopt(self))
			summary_turn(self);
	} else if (is_stored && chunk_open(&next, header, least)) {
		chunk_release(&self->chunk);
		self->chunk = next;
		self->sequence++;
		self->doublings += self->doublings < CHUNK_DOUBLINGS;
		records_begin(self, next.base + next.size);
	} else {
		records_note_gap(self);
		self->limit = NULL;
		if (trace_file_has_stopped())
			chunk_close(&self->chunk);
	}
}

bool records_start_chunk(struct thread *self)
{
	if (trace_file_has_stopped() && !self->chunk.base)
		return false;
	if (self->summary)
		summary_turn(self);
	else
		critical_run(open_next_chunk, self);
	return self->limit != NULL;
}

struct call_definitions {
	struct plan *plan;
	struct module *caller;
};

static bool are_defined(const struct call_definitions *wanted)
{
	return is_defined(&wanted->plan->defined_in) &&
	       (!wanted->caller || is_defined(&wanted->caller->defined_in));
}

static void define_both(void *context)
{
	const struct call_definitions *wanted = context;
	if (define_function(wanted->plan) && wanted->caller)
		define_module(wanted->caller);
}

static bool define_call(struct plan *plan, struct module *caller)
{
	struct call_definitions wanted = {plan, caller};
	if (!are_defined(&wanted) && !trace_file_has_stopped())
		critical_run(define_both, &wanted);
	return are_defined(&wanted);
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
