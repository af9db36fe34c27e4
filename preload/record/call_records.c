#include "record/call_records.h"
#include "runtime/modules.h"
#include "writer/sources.h"

/* Enough for a site record and then an entry in which every word has changed. */
#define MAX_RECORD_SIZE ((9 + TRACE_MAX_WORDS) * VARINT_MAX_SIZE)
_Static_assert((TRACE_MAX_DEPTH + 2) * MAX_SITE_WORDS < SITE_ARENA_WORDS &&
		       TRACE_MAX_DEPTH < TRACE_MAX_SITES && TRACE_MAX_SITES < SITE_TABLE_SIZE,
	       "a new chunk must have sites for all the calls in flight and one more");

struct site *records_add_site(struct thread *self, const struct arg_spec *spec,
			      uintptr_t return_address, struct source *source,
			      const struct module *caller)
{
	size_t words = (size_t)spec->input_words + spec->output_words;
	struct site *site = site_at(self, (uint16_t)self->arena_used);
	uint32_t slot = self->site_count++;
	uint32_t tag = TRACE_FIRST_SHORT_ENTER + 2 * slot;
	*site = (struct site){spec, return_address, source,
			      NULL, slot,	    .repeat_tag = tag < UINT8_MAX ? tag : 0};
	memset(site->words, 0, words * sizeof *site->words);
	*site_entry(self, spec, return_address, source) = (uint16_t)self->arena_used;
	self->arena_used += SITE_HEADER_WORDS + words;

	if (source)
		record_number(self, TRACE_SOURCE, source->id);
	uint8_t *out = varint_put(self->chunk.cursor + 1, spec->id);
	out = varint_put(out, caller ? caller->id : 0);
	out = varint_put(out, return_address - (caller ? caller->base : 0));
	out = varint_put(out, spec->input_words);
	out = varint_put(out, spec->output_words);
	records_commit(self, TRACE_SITE, out);
	return site;
}

static void restate(struct thread *self, struct frame *frame)
{
	frame->site =
		site_at(self, *site_entry(self, frame->spec, frame->return_address, frame->source));
	if (!frame->site)
		frame->site =
			records_add_site(self, frame->spec, frame->return_address, frame->source,
					 module_containing(frame->return_address));
	if (self->summary && frame->stack)
		record_number(self, TRACE_STACK, frame->stack);
	uint64_t changed = 0;
	for (unsigned i = 0; i < frame->spec->input_words; i++)
		changed |= (uint64_t)(frame->inputs[i] != frame->site->words[i]) << i;

	uint8_t *out = varint_put(self->chunk.cursor + 1, frame->site->slot);
	out = varint_put(out, self->last_ticks - frame->start);
	out = put_changes(out, changed, frame->inputs, frame->site->words);
	records_commit(self, TRACE_IN_FLIGHT, out);
	/* Readers do not see this half of the double buffer yet, so whole records can be copied in
	 * without storing each tag last. */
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
		room += (10 + frame->spec->input_words) * VARINT_MAX_SIZE + frame->notes_length;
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
