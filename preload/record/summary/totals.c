#include "record/summary/totals.h"

#include "record/summary/launches.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/message.h"

#include <errno.h>
#include <sys/param.h>

#define FIRST_CHUNK_SIZE (4U << 10)
#define CHUNK_DOUBLINGS 4
#define LENGTH_SIZE 2

struct totals_chunk {
	struct chunk chunk;
	struct totals_chunk *next;
	/* What has changed since it was last written or sealed. An end of 0 means nothing. */
	uint32_t changes_start;
	uint32_t changes_end;
	uint32_t entries_end; /* in the file, if the chunk is a buffer */
};

struct stored_sums {
	struct trace_open_sums *sums;
	struct totals_chunk *chunk;
};

_Static_assert(AGGREGATE_MAX_DESCRIPTION + 2 * sizeof(struct trace_open_sums) <
		       FIRST_CHUNK_SIZE / 2,
	       "any entry fits any chunk, and its length two bytes");

static size_t size_of_sums(void)
{
	return sizeof(struct trace_open_sums) +
	       (launch_handler ? sizeof(struct trace_launch_sums) : 0);
}

static uint64_t *seal_of(const struct totals_chunk *owner)
{
	return &((struct trace_chunk *)owner->chunk.base)->seal;
}

static void note_change(struct totals_chunk *owner, const void *start, size_t size)
{
	uint32_t offset = (uint32_t)((const uint8_t *)start - owner->chunk.base);
	if (owner->changes_end == 0) {
		__atomic_store_n(seal_of(owner), 0, __ATOMIC_RELAXED);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		owner->changes_start = offset;
	}
	if (offset < owner->changes_start)
		owner->changes_start = offset;
	if (offset + size > owner->changes_end)
		owner->changes_end = (uint32_t)(offset + size);
}

static struct totals_chunk *chunk_with_room(struct totals *totals, size_t size)
{
	struct totals_chunk *owner = totals->chunks;
	if (owner && !totals->is_cut &&
	    owner->chunk.cursor + size <= owner->chunk.base + owner->chunk.size)
		return owner;
	uint32_t sequence = totals->chunk_count;
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_TOTALS,
		.size = FIRST_CHUNK_SIZE
			<< (sequence < CHUNK_DOUBLINGS ? sequence : CHUNK_DOUBLINGS),
		.stream = totals->stream,
		.sequence = sequence,
	};
	struct chunk chunk;
	if (!chunk_open(&chunk, header, FIRST_CHUNK_SIZE))
		return NULL;
	aggregate_budget_note_use(totals->aggregate.budget, trace_summary_percent());
	owner = memory_keep_for_trace(sizeof *owner);
	if (!owner) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return NULL;
	}
	owner->chunk = chunk;
	totals->is_cut = false;
	totals->chunk_count++;
	owner->next = totals->chunks;
	return totals->chunks = owner;
}

/* The sums are aligned, so that no store to one can be torn. */
static struct trace_open_sums *append(struct totals_chunk *owner, const uint8_t *description,
				      size_t length)
{
	uint8_t *record = owner->chunk.cursor;
	uint8_t *payload = record + 1 + LENGTH_SIZE;
	uint8_t *sums = payload + length + -(uintptr_t)(payload + length) % sizeof(uint64_t);
	uint8_t *end = sums + size_of_sums();
	note_change(owner, record, (size_t)(end - record));
	memcpy(payload, description, length);
	record[1] = (uint8_t)((end - payload) | 0x80);
	record[2] = (uint8_t)((end - payload) >> 7);
	uint8_t kind = launch_handler ? TRACE_ENTRY_OPEN_WITH_LAUNCHES : TRACE_ENTRY_OPEN;
	__atomic_store_n(record, kind, __ATOMIC_RELEASE);
	owner->chunk.cursor = end;
	return (struct trace_open_sums *)sums;
}

static struct aggregate_entry *add_entry(struct aggregate *aggregate, size_t size,
					 const uint8_t *description, size_t length)
{
	size_t room = 1 + LENGTH_SIZE + length + sizeof(uint64_t) + size_of_sums();
	critical_enter();
	struct totals_chunk *owner = chunk_with_room((struct totals *)aggregate, room);
	struct stored_sums *stored = owner ? memory_keep_for_trace(sizeof *stored + size) : NULL;
	struct aggregate_entry *entry = stored ? (struct aggregate_entry *)(stored + 1) : NULL;
	if (entry) {
		*stored = (struct stored_sums){append(owner, description, length), owner};
		entry->sums = stored;
	} else if (owner) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
	}
	critical_leave();
	return entry;
}

void totals_start(struct totals *totals, uint32_t stream, struct aggregate_budget *budget)
{
	totals->stream = stream;
	totals->aggregate.buckets = totals->buckets;
	totals->aggregate.bucket_count = TOTALS_BUCKETS;
	totals->aggregate.budget = budget;
	totals->aggregate.add = add_entry;
}

void totals_add(const struct totals *totals, struct aggregate_entry *entry, uint64_t start,
		uint64_t ticks)
{
	const struct stored_sums *stored = entry->sums;
	struct trace_open_sums *sums = stored->sums;
	if (sums->epoch <= totals->commits || stored->chunk->chunk.buffered)
		note_change(stored->chunk, sums, sizeof *sums);
	if (sums->epoch <= totals->commits) {
		sums->before = sums->latest;
		__atomic_store_n(&sums->epoch, totals->commits + 1, __ATOMIC_RELEASE);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	}
	trace_sums_add(&sums->latest, &(struct trace_sums){1, ticks, ticks, ticks, start});
}

void totals_add_device_time(struct aggregate_entry *entry, uint64_t ns)
{
	const struct stored_sums *stored = entry->sums;
	note_change(stored->chunk, stored->sums, sizeof *stored->sums);
	stored->sums->device_ns += ns;
}

void totals_add_replays(struct aggregate_entry *entry, uint64_t calls, uint64_t start)
{
	const struct stored_sums *stored = entry->sums;
	note_change(stored->chunk, stored->sums, sizeof *stored->sums);
	trace_sums_add(&stored->sums->latest, &(struct trace_sums){calls, .last_start = start});
}

static struct trace_launch_sums *launch_sums_to_change(struct aggregate_entry *entry)
{
	const struct stored_sums *stored = entry->sums;
	struct trace_launch_sums *sums = (struct trace_launch_sums *)(stored->sums + 1);
	note_change(stored->chunk, sums, sizeof *sums);
	return sums;
}

void totals_add_timed_calls(struct aggregate_entry *entry, uint64_t calls, uint64_t ns)
{
	struct trace_launch_sums *sums = launch_sums_to_change(entry);
	sums->timed_ns += ns;
	sums->timed_calls += calls;
}

void totals_add_launches(struct aggregate_entry *entry, int launches, int untimed)
{
	struct trace_launch_sums *sums = launch_sums_to_change(entry);
	sums->launches += (uint64_t)launches;
	sums->untimed_launches += (uint64_t)untimed;
}

void totals_cut(struct totals *totals)
{
	totals->is_cut = true;
	memset(totals->buckets, 0, sizeof totals->buckets);
}

bool totals_flush(struct totals *totals)
{
	for (struct totals_chunk *owner = totals->chunks; owner; owner = owner->next) {
		if (!owner->chunk.buffered || owner->changes_end == 0)
			continue;
		/* Clear the checksum in the file before changing the bytes that it covers. */
		bool was_sealed = owner->chunk.written > 0;
		uint32_t old_end = MIN(owner->changes_end, owner->entries_end);
		if ((was_sealed && !chunk_write_part(&owner->chunk, 0, 0)) ||
		    (owner->changes_start < old_end &&
		     !chunk_write_part(&owner->chunk, owner->changes_start, old_end)) ||
		    (old_end < owner->changes_end &&
		     !chunk_write_records(&owner->chunk, old_end, owner->changes_end)))
			return false;
		owner->entries_end = MAX(owner->entries_end, owner->changes_end);
		owner->changes_end = 0;
		owner->chunk.written = 0;
	}
	return true;
}

void totals_seal(struct totals *totals)
{
	for (struct totals_chunk *owner = totals->chunks; owner; owner = owner->next) {
		if (*seal_of(owner) == 0)
			chunk_seal(&owner->chunk);
		owner->changes_end = 0;
	}
}

void totals_release(struct totals *totals)
{
	for (struct totals_chunk *owner = totals->chunks; owner; owner = owner->next)
		chunk_release(&owner->chunk);
}
