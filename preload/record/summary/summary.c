#include "record/summary/summary.h"

#include "record/call_records.h"
#include "record/fast_path.h"
#include "record/summary/buffer_reader.h"
#include "record/summary/launches.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/mapping.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/run.h"
#include "runtime/spare_stack.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#define MOST_WHOLE_ENTRIES 16384
#define MOST_POOLS 65536
#define FIRST_BUFFER_SIZE (4U << 10)
#define USUAL_BUFFER_SIZE (64U << 10)
#define GROWING_BUFFER_SHARE 64 /* as one part in so many of the size limit */
/* Past this many summaries, or this share of the room for them, a new thread adds to the totals of
 * one that has ended. */
#define MOST_UNSHARED_SUMMARIES 64
#define UNSHARED_UNTIL_PERCENT 10

struct summary {
	struct summary *next;
	struct thread *thread; /* NULL once it has ended */
	bool is_locked;	       /* against the thread that seals them all at exit */
	bool can_be_shared;
	bool is_shared;
	struct chunk buffer;
	struct trace_buffer_half *half; /* the one that is being filled, or NULL */
	size_t written; /* where its records end in the file, if the file is not mapped */
	struct totals totals;
	struct buffer_reader reader;
	uint64_t copy[TRACE_MAX_CHUNK_SIZE / 2 / sizeof(uint64_t)];
};

static struct summaries {
	struct summary *first;
	uint32_t count;
	struct aggregate_budget budget;
} * summaries;

static struct summaries *new_summaries(void)
{
	struct summaries *all = memory_map_for_this_process(sizeof *all);
	if (!all)
		return NULL;
	for (int level = 0; level < AGGREGATE_LEVELS; level++)
		all->budget.most_whole[level] = MOST_WHOLE_ENTRIES;
	all->budget.most_pools = MOST_POOLS;
	return all;
}

static struct summary *find_unused(void)
{
	struct summary *summary = summaries->first;
	while (summary && (summary->thread || !summary->can_be_shared))
		summary = summary->next;
	return summary;
}

static struct summary *add_summary(uint32_t stream)
{
	struct summary *summary = memory_map_for_this_process(sizeof *summary);
	if (!summary)
		return NULL;
	totals_start(&summary->totals, stream, &summaries->budget);
	summary->next = summaries->first;
	summaries->first = summary;
	summaries->count++;
	return summary;
}

/* The buffer carries the thread's stream number, which tells a reader that its calls continue
 * there. */
bool summary_adopt(struct thread *self)
{
	summaries = summaries ? summaries : new_summaries();
	/* Shared totals have no thread id. The main thread needs its id, and so does one that has
	 * already recorded single calls. */
	bool can_share = self->sequence == 0 && self->tid != (uint32_t)run_pid();
	bool may_share = summaries && can_share &&
			 (summaries->count >= MOST_UNSHARED_SUMMARIES ||
			  trace_summary_percent() >= UNSHARED_UNTIL_PERCENT);
	struct summary *summary = may_share ? find_unused() : NULL;
	if (summary)
		summary->is_shared = true;
	else if (summaries)
		summary = add_summary(self->stream);
	if (!summary) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return false;
	}
	summary->can_be_shared = can_share;
	summary->thread = self;
	self->summary = summary;
	return true;
}

uint32_t summary_stream(const struct thread *self)
{
	return self->summary->totals.stream;
}

static bool try_lock(struct summary *summary)
{
	return !__atomic_exchange_n(&summary->is_locked, true, __ATOMIC_ACQUIRE);
}

static void unlock(struct summary *summary)
{
	__atomic_store_n(&summary->is_locked, false, __ATOMIC_RELEASE);
}

static size_t half_size(const struct summary *summary)
{
	return trace_buffer_half_size(summary->buffer.size);
}

static struct trace_buffer_half *uncommitted_half(const struct summary *summary)
{
	return (struct trace_buffer_half *)(summary->buffer.base +
					    trace_buffer_half_offset(summary->buffer.size,
								     summary->totals.commits + 1));
}

static void commit(struct summary *summary)
{
	struct trace_double_buffer *buffer = (struct trace_double_buffer *)summary->buffer.base;
	__atomic_store_n(&buffer->commits, ++summary->totals.commits, __ATOMIC_RELEASE);
}

static uint32_t least_buffer_size(size_t half_size)
{
	uint32_t size = FIRST_BUFFER_SIZE;
	while (trace_buffer_half_size(size) < half_size)
		size *= 2;
	return size;
}

/* A larger buffer means fewer flushes, but near the size limit the room is better spent on totals.
 * An outgrown buffer stays in the file; readers ignore it, since it has fewer commits. */
static bool make_buffer_fit(struct summary *summary, size_t needed, bool may_grow)
{
	struct chunk *buffer = &summary->buffer;
	uint32_t least = least_buffer_size(needed);
	uint32_t wanted = may_grow && buffer->size < USUAL_BUFFER_SIZE ? 4 * buffer->size : 0;
	bool must_grow = least > buffer->size;
	if (!must_grow && wanted == 0)
		return true;
	critical_enter();
	uint32_t size = wanted > least && wanted <= trace_space_left() / GROWING_BUFFER_SHARE
				? wanted
				: least;
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_DOUBLE_BUFFER, .size = size, .stream = summary->totals.stream};
	struct chunk larger;
	bool opened = size > buffer->size && chunk_open(&larger, header, size);
	if (opened) {
		chunk_release(buffer);
		*buffer = larger;
	}
	critical_leave();
	return opened || !must_grow;
}

/* The buffer lies in the file, where others can change it, and aggregate_buffer trusts what it
 * reads. So it reads a copy, taken while the file was still ours. */
static bool aggregate_copy_of_buffer(struct summary *summary, struct thread *self)
{
	const struct trace_double_buffer *buffer =
		(const struct trace_double_buffer *)summary->buffer.base;
	size_t size = half_size(summary);
	memcpy(summary->copy, summary->half, size);
	uint64_t commits = __atomic_load_n(&buffer->commits, __ATOMIC_ACQUIRE);
	if (mappings_are_intact() && (commits == 0 || commits == summary->totals.commits))
		return aggregate_buffer(&summary->reader, &summary->totals, self,
					(const struct trace_buffer_half *)summary->copy, size);
	critical_enter();
	mappings_detach();
	trace_file_check();
	critical_leave();
	return false;
}

/* Without a mapping, commit only when the file is written. An entry stores its sums for just one
 * uncommitted epoch, so the count must not run ahead of the file. */
static bool flush_buffer(struct summary *summary, struct thread *self, bool may_grow)
{
	uint64_t start = clock_ticks();
	complete_frames(self);
	bool has_buffer = (!summary->half || aggregate_copy_of_buffer(summary, self)) &&
			  make_buffer_fit(summary, sizeof *summary->half + records_least_room(self),
					  may_grow);
	if (!has_buffer) {
		records_note_gap(self);
		buffer_reader_drop_open_calls(&summary->reader);
		self->limit = NULL;
		self->chunk = (struct chunk){0};
		summary->half = NULL;
		return false;
	}
	struct trace_buffer_half *half = uncommitted_half(summary);
	memset(half, 0, half_size(summary));
	*half = (struct trace_buffer_half){self->last_ticks, self->tid, summary->is_shared};
	summary->half = half;
	self->chunk = summary->buffer;
	self->chunk.cursor = (uint8_t *)(half + 1);
	records_begin(self, (uint8_t *)half + half_size(summary));
	if (!summary->buffer.buffered)
		commit(summary);
	buffer_reader_note_flush(&summary->reader, start, clock_ticks());
	return true;
}

static void flush_while_locked(void *context)
{
	struct thread *self = context;
	struct summary *summary = self->summary;
	while (!try_lock(summary))
		sched_yield();
	flush_buffer(summary, self, true);
	unlock(summary);
}

/* Runs outside the critical section, so that threads can flush in parallel. With device time on it
 * needs the lock, because all threads share the table that joins launches to their work. */
void summary_flush_buffer(struct thread *self)
{
	struct interruptions earlier;
	interruptions_hold(&earlier);
	if (launch_handler)
		critical_enter();
	run_on_spare_stack(flush_while_locked, self);
	if (launch_handler)
		critical_leave();
	interruptions_restore(&earlier);
}

static void publish(struct summary *summary)
{
	struct chunk *buffer = &summary->buffer;
	if (!buffer->buffered || !summary->half || !totals_flush(&summary->totals))
		return;
	size_t start = (size_t)((uint8_t *)summary->half - buffer->base);
	size_t written = summary->written;
	if (summary->thread)
		summary->written =
			(size_t)(__atomic_load_n(&summary->thread->chunk.cursor, __ATOMIC_ACQUIRE) -
				 buffer->base);
	if (summary->half != uncommitted_half(summary)) {
		chunk_write_records(buffer, written, summary->written);
	} else if (chunk_write_part(buffer, start, start + half_size(summary))) {
		commit(summary);
		chunk_write_part(buffer, offsetof(struct trace_double_buffer, commits),
				 sizeof(struct trace_double_buffer));
	}
}

void summary_publish(struct thread *self)
{
	publish(self->summary);
}

void summary_release(struct thread *self)
{
	struct summary *summary = self->summary;
	self->depth = 0;
	if (summary->half && flush_buffer(summary, self, false))
		publish(summary);
	summary->thread = NULL;
}

void summaries_seal(void)
{
	for (struct summary *summary = summaries ? summaries->first : NULL; summary;
	     summary = summary->next) {
		if (!try_lock(summary))
			continue;
		struct thread *thread = summary->thread;
		if (thread && thread == this_thread && summary->half && !thread->busy)
			flush_buffer(summary, thread, false);
		publish(summary);
		totals_seal(&summary->totals);
		unlock(summary);
	}
}

void summary_leave(struct thread *thread)
{
	publish(thread->summary);
	thread->summary->can_be_shared = false;
	thread->summary->thread = NULL;
	thread->summary = NULL;
}

void summaries_release(void)
{
	if (!summaries)
		return;
	for (struct summary *summary; (summary = summaries->first);) {
		summaries->first = summary->next;
		chunk_release(&summary->buffer);
		totals_release(&summary->totals);
		munmap(summary, sizeof *summary);
	}
	munmap(summaries, sizeof *summaries);
	summaries = NULL;
}

void summaries_after_fork(void)
{
	summaries = NULL;
}
