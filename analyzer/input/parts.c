#include "input/parts.h"

#include "base/cores.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "input/trace/decoder.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* Memory grows with the threads, and a login node's cores are shared with other users. */
#define MOST_THREADS 8
/* With many parts, the threads end at nearly the same time. */
#define PARTS_PER_THREAD 16
#define UNMERGED_PARTS_PER_THREAD 2
#define SMALLEST_PART_SIZE ((uint64_t)2 << 20)

struct piece {
	struct trace *trace;
	struct stream_range range;
	/* What reading it added to these members of the trace's process. */
	uint64_t pooled_calls;
	uint64_t sure_launches;
	uint64_t untimed_launches;
	uint64_t end_ns;
	bool has_device_time;
};

struct part {
	size_t first_piece;
	size_t end_piece;
	void *totals;
	bool is_read;
};

struct reading {
	const struct reducer *reducer;
	const void *context;
	struct piece *pieces;
	size_t piece_count;
	struct part *parts;
	size_t part_count;
	size_t most_unmerged;
	pthread_mutex_t lock; /* guards the rest, and each part's `is_read` */
	pthread_cond_t has_changed;
	size_t started;
	size_t merged; /* into the first part */
	bool is_merging;
	bool has_failed;
};

/* A call's launches are matched with device work as a whole, so such a call cannot be cut. */
static bool can_cut_threads(const struct trace *trace)
{
	for (size_t i = 0; i < trace->process.function_count; i++)
		if (trace->process.functions[i]->routine->is_gpu)
			return false;
	return trace->device_time_count == 0;
}

static void end_part(struct reading *reading)
{
	size_t first = reading->part_count ? reading->parts[reading->part_count - 1].end_piece : 0;
	if (first < reading->piece_count)
		APPEND(reading->parts, reading->part_count,
		       ((struct part){first, .end_piece = reading->piece_count}));
}

static void add_piece(struct reading *reading, struct trace *trace, struct stream_range range)
{
	APPEND(reading->pieces, reading->piece_count, ((struct piece){trace, .range = range}));
}

/* `filled` is the size of the part so far. No piece starts at a thread's last chunk, in which
 * perhaps no call starts. */
static void cut_trace(struct reading *reading, struct trace *trace, uint64_t part_size,
		      uint64_t *filled)
{
	bool has_no_launches = can_cut_threads(trace);
	for (size_t i = 0; i < trace->thread_count; i++) {
		const struct trace_stream *stream = &trace->threads[i];
		/* Counted calls are fitted into the time of all the thread's other calls. */
		bool can_cut = has_no_launches && stream->counters.chunk_count == 0;
		size_t first = 0;
		for (size_t j = 0; j < stream->calls.chunk_count; j++) {
			if (can_cut && *filled >= part_size && j + 1 < stream->calls.chunk_count) {
				add_piece(reading, trace,
					  (struct stream_range){stream, first, .end_chunk = j});
				end_part(reading);
				first = j;
				*filled = 0;
			}
			*filled += stream->calls.chunks[j].size;
		}
		add_piece(reading, trace,
			  (struct stream_range){stream, first, .end_chunk = END_OF_STREAM});
		for (size_t j = 0; j < stream->totals.chunk_count; j++)
			*filled += stream->totals.chunks[j].size;
		*filled += stream->double_buffer ? stream->double_buffer->size : 0;
		if (*filled >= part_size) {
			end_part(reading);
			*filled = 0;
		}
	}
}

/* Decoding writes to the trace, so each piece has a copy. Damage changes how the later calls are
 * read, so it cannot be handled here. */
static bool read_piece(struct piece *piece, const struct reducer *reducer, void *totals)
{
	struct trace copy = *piece->trace;
	copy.is_copy = true;
	copy.process.pooled_calls = copy.process.sure_launches = copy.process.untimed_launches = 0;
	bool is_whole = decode_range(&copy, &piece->range, reducer->summing, reducer->add, totals);
	piece->pooled_calls = copy.process.pooled_calls;
	piece->sure_launches = copy.process.sure_launches;
	piece->untimed_launches = copy.process.untimed_launches;
	piece->end_ns = copy.process.end_ns;
	piece->has_device_time = copy.process.has_device_time;
	return is_whole && copy.damaged_at == piece->trace->damaged_at;
}

static bool read_part(const struct reading *reading, const struct part *part)
{
	for (size_t i = part->first_piece; i < part->end_piece; i++)
		if (!read_piece(&reading->pieces[i], reading->reducer, part->totals))
			return false;
	return true;
}

static bool merge_part(const struct reading *reading, struct part *part)
{
	const struct piece *first = &reading->pieces[part->first_piece];
	reading->reducer->merge(reading->parts->totals, part->totals);
	reading->reducer->free_part(part->totals);
	part->totals = NULL;
	return first->range.start_state == first[-1].range.end_state;
}

/* The lock is let go for each merge, so that the other threads can start new parts. */
static void merge_read_parts(struct reading *reading)
{
	while (!reading->is_merging && reading->merged < reading->part_count &&
	       reading->parts[reading->merged].is_read) {
		struct part *part = &reading->parts[reading->merged];
		reading->is_merging = true;
		pthread_mutex_unlock(&reading->lock);
		bool fits = part == reading->parts || merge_part(reading, part);
		pthread_mutex_lock(&reading->lock);
		reading->is_merging = false;
		reading->has_failed |= !fits;
		reading->merged++;
		pthread_cond_broadcast(&reading->has_changed);
	}
}

static void *read_parts(void *argument)
{
	struct reading *reading = argument;
	pthread_mutex_lock(&reading->lock);
	while (!reading->has_failed && reading->started < reading->part_count) {
		if (reading->started - reading->merged >= reading->most_unmerged) {
			pthread_cond_wait(&reading->has_changed, &reading->lock);
			continue;
		}
		struct part *part = &reading->parts[reading->started++];
		part->totals = reading->reducer->start_part(reading->context);
		pthread_mutex_unlock(&reading->lock);
		bool is_read = read_part(reading, part);
		pthread_mutex_lock(&reading->lock);
		part->is_read = is_read;
		reading->has_failed |= !is_read;
		merge_read_parts(reading);
		pthread_cond_broadcast(&reading->has_changed);
	}
	pthread_mutex_unlock(&reading->lock);
	return NULL;
}

/* The calling thread reads too, so it does no harm if no other can be started. */
static void read_on_threads(struct reading *reading, size_t thread_count)
{
	pthread_t others[MOST_THREADS];
	size_t count = 0;
	intern_set_threaded(true);
	while (count + 1 < thread_count &&
	       pthread_create(&others[count], NULL, read_parts, reading) == 0)
		count++;
	read_parts(reading);
	while (count > 0)
		pthread_join(others[--count], NULL);
	intern_set_threaded(false);
}

static void update_processes(const struct reading *reading)
{
	for (size_t i = 0; i < reading->piece_count; i++) {
		const struct piece *piece = &reading->pieces[i];
		struct process *process = &piece->trace->process;
		if (i == 0 || piece[-1].trace != piece->trace)
			process->pooled_calls = process->sure_launches = process->untimed_launches =
				0;
		process->pooled_calls += piece->pooled_calls;
		process->sure_launches += piece->sure_launches;
		process->untimed_launches += piece->untimed_launches;
		process->has_device_time |= piece->has_device_time;
		process->end_ns = MAX(process->end_ns, piece->end_ns);
	}
}

bool traces_reduce(struct trace *const *traces, size_t count, const struct reducer *reducer,
		   void *context)
{
	size_t core_count = usable_core_count();
	size_t thread_count = MIN(core_count, MOST_THREADS);
	if (thread_count == 1)
		return false;
	struct reading reading = {
		.reducer = reducer,
		.context = context,
		.most_unmerged = UNMERGED_PARTS_PER_THREAD * thread_count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_changed = PTHREAD_COND_INITIALIZER,
	};
	uint64_t size = 0;
	for (size_t i = 0; i < count; i++)
		size += traces[i]->size - traces[i]->start;
	uint64_t part_size = MAX(size / (PARTS_PER_THREAD * thread_count), SMALLEST_PART_SIZE);
	uint64_t filled = 0;
	for (size_t i = 0; i < count; i++)
		cut_trace(&reading, traces[i], part_size, &filled);
	end_part(&reading);

	if (reading.part_count > 1)
		read_on_threads(&reading, MIN(thread_count, reading.part_count));
	bool is_read = reading.merged > 0 && !reading.has_failed;
	if (is_read) {
		reducer->merge(context, reading.parts->totals);
		update_processes(&reading);
	}
	for (size_t i = 0; i < reading.started; i++)
		if (reading.parts[i].totals)
			reducer->free_part(reading.parts[i].totals);
	free(reading.parts);
	free(reading.pieces);
	return is_read;
}
