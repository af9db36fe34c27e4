/* A thread's totals in the file, which change in place. Each entry keeps its sums from before the
 * present flush too, and readers use those until the flush commits. So the file counts each call
 * exactly once, whenever the process dies. */
#ifndef DIAGTRACE_RECORD_SUMMARY_TOTALS_H
#define DIAGTRACE_RECORD_SUMMARY_TOTALS_H

#include "common/call/aggregate.h"
#include "writer/chunk.h"

#define TOTALS_BUCKETS 65536

struct totals {
	struct aggregate aggregate; /* first, so that its callback can find the rest */
	uint32_t stream;
	uint32_t chunk_count;
	uint64_t commits;
	bool is_cut;		     /* the newest chunk takes no more entries */
	struct totals_chunk *chunks; /* the newest first */
	struct aggregate_entry *buckets[TOTALS_BUCKETS];
};

void totals_start(struct totals *totals, uint32_t stream, struct aggregate_budget *budget);

/* Readers see the change only after the next commit. */
void totals_add(const struct totals *totals, struct aggregate_entry *entry, uint64_t start,
		uint64_t ticks);

/* The rest need the critical section. */
void totals_add_device_time(struct aggregate_entry *entry, uint64_t ns);

/* For totals with no double buffer. The calls take no time, and count at once. */
void totals_add_replays(struct aggregate_entry *entry, uint64_t calls, uint64_t start);

/* Entries have room for these only if device time is on. */
void totals_add_timed_calls(struct aggregate_entry *entry, uint64_t calls, uint64_t ns);
void totals_add_launches(struct aggregate_entry *entry, int launches, int untimed);

/* From now on calls go to new entries, in new chunks. The old entries can still be added to. */
void totals_cut(struct totals *totals);

/* Writes what has changed, if the file is buffered. */
bool totals_flush(struct totals *totals);

/* Adds checksums. The next change to a chunk clears its checksum. */
void totals_seal(struct totals *totals);

void totals_release(struct totals *totals);

#endif
