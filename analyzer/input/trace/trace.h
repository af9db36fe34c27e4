/* An open trace: its header, where its chunks are, and what has been read from them. */
#ifndef DIAGTRACE_INPUT_TRACE_TRACE_H
#define DIAGTRACE_INPUT_TRACE_TRACE_H

#include "base/process.h"
#include "common/base/hash_table.h"
#include "common/format/trace_encoding.h"

#include <sys/types.h>

struct chunk_place {
	uint64_t offset;
	uint32_t stream;
	uint32_t sequence;
	uint32_t size;
	uint16_t kind;
};

struct chunk_list {
	const struct chunk_place *chunks;
	size_t chunk_count;
};

/* The chunks of one thread, each kind in order. */
struct trace_stream {
	struct thread_identity thread; /* its tid is 0 if the totals are shared */
	struct chunk_list calls;
	uint64_t start_ticks;
	struct chunk_list totals;
	struct chunk_list counters;
	const struct chunk_place *double_buffer; /* or NULL */
	bool is_shared;				 /* by threads that ran one after another */
	struct thread_identity double_buffer_thread;
};

/* Offsets are within the file, which may hold several reduced traces. */
struct trace {
	struct process process;
	struct trace_header header;
	uint64_t start;
	uint64_t size; /* the offset at which it ends */
	/* These identify the input file, not its temporary copy. The caller of trace_open sets
	 * them. */
	dev_t device;
	ino_t inode;
	int spool; /* a temporary copy of a pipe or gzipped input, or -1 */
	struct chunk_place *chunks;
	size_t chunk_count;
	struct chunk_list definitions;
	struct chunk_list device_work;
	struct device_time *device_times;
	size_t device_time_count;
	uint64_t devices_used; /* a bit for each ordinal that has records of work */
	struct trace_stream *threads;
	size_t thread_count;
	struct hash_table defined;
	struct hash_table stacks;
	/* These two are filled in when the first operand record is read. */
	const char *folder;
	struct hash_table providers;
	void *reading; /* the context of trace_read_records's callback */
	bool is_copy;  /* for one thread, so the tables that it points to must not change */
	bool cut_short;
	uint64_t damaged_at; /* the offset of the first damage, or 0 */
};

void trace_note_damage(struct trace *trace, uint64_t offset);

static inline uint64_t trace_duration_ns(const struct trace *trace, uint64_t ticks)
{
	return (uint64_t)((unsigned __int128)ticks * trace->header.ns_per_tick >> 32);
}

static inline uint64_t trace_ns(const struct trace *trace, uint64_t ticks)
{
	uint64_t start = trace->header.start_ticks;
	return trace->process.start_ns +
	       trace_duration_ns(trace, ticks > start ? ticks - start : 0);
}

#endif
