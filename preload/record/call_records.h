/* Encoding a thread's records. Each is whole before its tag is stored, so that the file is valid
 * whenever the process dies. The caller must have made room; see call_stream.h. */
#ifndef DIAGTRACE_RECORD_CALL_RECORDS_H
#define DIAGTRACE_RECORD_CALL_RECORDS_H

#include "common/format/trace_encoding.h"
#include "record/thread.h"

#define MAX_SITE_WORDS (SITE_HEADER_WORDS + (size_t)2 * TRACE_MAX_WORDS)

/* Call this when a new chunk cannot be allocated. It records that the returns of the open calls may
 * be missing. Every chunk keeps room for this record. */
void records_note_gap(struct thread *self);

/* A new chunk or summary buffer starts by repeating the thread's open calls. The first function
 * gives the least size that it needs, and the second writes those records. */
uint32_t records_least_room(const struct thread *self);
void records_begin(struct thread *self, uint8_t *end);

/* The function, the source and the calling module must be defined in the trace, and there must be
 * room. */
struct site *records_add_site(struct thread *self, const struct arg_spec *spec,
			      uintptr_t return_address, struct source *source,
			      const struct module *caller);

static inline bool records_have_room(const struct thread *self)
{
	return (uintptr_t)self->chunk.cursor < (uintptr_t)self->limit;
}

/* Gives the site's entry in the hash table, or the empty entry where it would go. */
static inline uint16_t *site_entry(struct thread *self, const struct arg_spec *spec,
				   uintptr_t return_address, const struct source *source)
{
	uint32_t hash = (uint32_t)(return_address ^ (uintptr_t)spec ^ (uintptr_t)source << 1) *
			SITE_HASH_FACTOR;
	for (uint32_t i = hash >> (32 - SITE_TABLE_BITS);; i = (i + 1) % SITE_TABLE_SIZE) {
		uint16_t *entry = &self->site_table[i];
		const struct site *site = (const struct site *)&self->site_arena[*entry];
		if (*entry == 0 || (site->spec == spec && site->return_address == return_address &&
				    site->source == source))
			return entry;
	}
}

static inline struct site *site_at(struct thread *self, uint16_t position)
{
	return position ? (struct site *)&self->site_arena[position] : NULL;
}

static inline void records_commit(struct thread *self, uint8_t tag, uint8_t *end)
{
	__atomic_store_n(self->chunk.cursor, tag, __ATOMIC_RELEASE);
	__atomic_store_n(&self->chunk.cursor, end, __ATOMIC_RELEASE);
}

/* Commits an extension record about the innermost call, and keeps a copy in its frame. */
void records_commit_note(struct thread *self, uint8_t tag, uint8_t *end);

/* A counter may step back a little when the thread moves to another processor. */
static inline uint8_t *put_elapsed(struct thread *self, uint8_t *out, uint64_t now)
{
	if (__builtin_expect(now < self->last_ticks, 0))
		now = self->last_ticks;
	out = varint_put(out, now - self->last_ticks);
	self->last_ticks = now;
	return out;
}

static inline uint8_t *put_changes(uint8_t *out, uint64_t changed, const uint64_t *words,
				   uint64_t *previous)
{
	out = varint_put(out, changed);
	for (; changed; changed &= changed - 1) {
		int i = __builtin_ctzll(changed);
		previous[i] = words[i];
		out = varint_put(out, words[i]);
	}
	return out;
}

/* Writes an entry record up to its list of changed words. */
static inline uint8_t *put_entry_start(struct thread *self, const struct site *site,
				       bool has_changes, uint64_t now, uint8_t *tag)
{
	uint8_t *out = self->chunk.cursor + 1;
	*tag = site->repeat_tag ? (uint8_t)(site->repeat_tag + has_changes) : TRACE_ENTER;
	if (!site->repeat_tag)
		out = varint_put(out, site->slot * 2 + has_changes);
	return put_elapsed(self, out, now);
}

static inline void record_enter(struct thread *self, const struct frame *frame, uint64_t changed,
				uint64_t now)
{
	uint8_t tag;
	uint8_t *out = put_entry_start(self, frame->site, changed, now, &tag);
	if (changed)
		out = put_changes(out, changed, frame->inputs, frame->site->words);
	records_commit(self, tag, out);
}

static inline void record_leave(struct thread *self, const struct frame *frame, uint64_t changed,
				const uint64_t *outputs, uint64_t now)
{
	uint8_t *out = put_elapsed(self, self->chunk.cursor + 1, now);
	if (changed)
		out = put_changes(out, changed, outputs,
				  frame->site->words + frame->spec->input_words);
	records_commit(self, changed ? TRACE_LEAVE_CHANGED : TRACE_LEAVE_SAME, out);
}

/* An extension record that holds one number. */
static inline void record_number(struct thread *self, enum trace_tag tag, uint32_t number)
{
	uint8_t *length = self->chunk.cursor + 1;
	uint8_t *end = varint_put(length + 1, number);
	*length = (uint8_t)(end - length - 1);
	records_commit(self, (uint8_t)tag, end);
}

/* An extension record that holds nothing. */
static inline void record_mark(struct thread *self, enum trace_tag tag)
{
	self->chunk.cursor[1] = 0;
	records_commit(self, (uint8_t)tag, self->chunk.cursor + 2);
}

static inline void record_unwind(struct thread *self, uint64_t now)
{
	records_commit(self, TRACE_UNWIND, put_elapsed(self, self->chunk.cursor + 1, now));
}

#endif
