#include "input/trace_file.h"

#include "common/allocate.h"
#include "common/intern.h"
#include "input/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIXED_TEXT(field) intern(field, strnlen(field, sizeof(field)))

static bool has_magic(const struct trace_header *header)
{
	return memcmp(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0;
}

bool trace_peek(const char *path, struct trace_header *header)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return false;
	bool whole = pread(descriptor, header, sizeof *header, 0) == sizeof *header;
	close(descriptor);
	return whole && has_magic(header);
}

static bool read_header(struct trace *trace, int descriptor)
{
	const char *path = trace->process.path;
	struct trace_header *header = &trace->header;
	ssize_t length = pread(descriptor, header, sizeof *header, (off_t)trace->start);
	if (length < 0)
		notice("%s: %s", path, strerror(errno));
	else if (!has_magic(header))
		notice("%s: not a diagtrace trace", path);
	else if (header->version > TRACE_VERSION)
		notice("%s: format %" PRIu32
		       " (diagtrace %.16s) is newer than this build, which reads "
		       "up to format %d",
		       path, header->version, header->writer, TRACE_VERSION);
	else if (length < (ssize_t)sizeof *header)
		notice("%s: cut short at byte %zd, inside its header", path, length);
	else if (header->version == 0 || header->header_size == 0 ||
		 header->header_size % TRACE_BLOCK_SIZE != 0 || header->ns_per_tick == 0)
		notice("%s: its header is damaged", path);
	else
		return true;
	return false;
}

static enum process_fate find_fate(const struct trace_header *header, int descriptor)
{
	if (header->exit_ticks)
		return PROCESS_EXITED;
	if (header->flags & TRACE_REDUCED)
		return header->flags & TRACE_WAS_RUNNING ? PROCESS_RUNNING : PROCESS_VANISHED;
	if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
		return errno == EWOULDBLOCK ? PROCESS_RUNNING : PROCESS_VANISHED;
	flock(descriptor, LOCK_UN);
	return PROCESS_VANISHED;
}

void trace_note_damage(struct trace *trace, uint64_t offset)
{
	if (!trace->damaged_at || offset < trace->damaged_at)
		trace->damaged_at = offset;
	trace->process.incomplete = true;
}

static bool is_sound(const struct trace_chunk *chunk)
{
	return chunk->magic == TRACE_CHUNK_MAGIC &&
	       chunk->header_checksum == trace_chunk_header_checksum(chunk) && chunk->size > 0 &&
	       chunk->size <= TRACE_MAX_CHUNK_SIZE && chunk->size % TRACE_BLOCK_SIZE == 0 &&
	       chunk->header_size >= sizeof *chunk && chunk->header_size <= chunk->size;
}

/* A process that dies while taking a chunk leaves it without its magic number, at the end. Where
 * chunks are buffered, that can be anywhere. */
static void find_chunks(struct trace *trace, int descriptor)
{
	bool gaps_expected = (trace->header.flags & TRACE_BUFFERED) &&
			     (!trace->header.exit_ticks || trace->header.stop);
	uint64_t gap = 0;
	struct trace_chunk chunk;
	for (uint64_t offset = trace->start + trace->header.header_size;
	     offset < trace->size &&
	     pread(descriptor, &chunk, sizeof chunk, (off_t)offset) == sizeof chunk;) {
		if (!is_sound(&chunk)) {
			if (chunk.magic != 0)
				trace_note_damage(trace, gap ? gap : offset);
			gap = gap ? gap : offset;
			offset += TRACE_BLOCK_SIZE;
			continue;
		}
		if (gap && !gaps_expected)
			trace_note_damage(trace, gap);
		gap = 0;
		bool of_thread = chunk.kind == TRACE_CHUNK_CALLS ||
				 chunk.kind == TRACE_CHUNK_TOTALS ||
				 chunk.kind == TRACE_CHUNK_WINDOW;
		if (of_thread ? chunk.stream != 0
			      : chunk.kind == TRACE_CHUNK_DEFINITIONS ||
					chunk.kind == TRACE_CHUNK_DEVICE_WORK)
			APPEND(trace->chunks, trace->chunk_count,
			       ((struct chunk_place){offset, of_thread ? chunk.stream : 0,
						     chunk.sequence, chunk.size, chunk.kind}));
		offset += chunk.size;
	}
	if (gap && gap - trace->start < trace->header.reserved_size && trace->header.exit_ticks &&
	    !trace->header.stop)
		trace_note_damage(trace, gap);
}

static int by_stream(const void *left, const void *right)
{
	const struct chunk_place *a = left;
	const struct chunk_place *b = right;
	if (a->stream != b->stream)
		return a->stream < b->stream ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void find_window(struct trace_stream *stream, struct chunk_list windows, int descriptor)
{
	uint64_t most = 0;
	for (const struct chunk_place *place = windows.chunks;
	     place < windows.chunks + windows.chunk_count; place++) {
		struct trace_window window;
		struct trace_window_half half;
		if (pread(descriptor, &window, sizeof window, (off_t)place->offset) !=
			    sizeof window ||
		    window.commits <= most ||
		    pread(descriptor, &half, sizeof half,
			  (off_t)(place->offset +
				  trace_window_half_offset(place->size, window.commits))) !=
			    sizeof half)
			continue;
		most = window.commits;
		stream->window = place;
		stream->is_shared = half.is_shared;
		stream->window_thread.tid = half.tid;
		stream->thread.tid = half.is_shared ? 0 : half.tid;
		if (stream->calls.chunk_count == 0)
			stream->start_ticks = half.base_ticks;
	}
}

static void add_to_stream(struct trace *trace, struct chunk_list list, int descriptor)
{
	const struct chunk_place *place = list.chunks;
	if (place == trace->chunks || place[-1].stream != place->stream) {
		struct trace_chunk chunk = {0};
		if (pread(descriptor, &chunk, sizeof chunk, (off_t)place->offset) != sizeof chunk)
			trace_note_damage(trace, place->offset);
		struct thread_identity thread = {&trace->process, trace->header.pid, chunk.tid};
		APPEND(trace->threads, trace->thread_count,
		       ((struct trace_stream){thread, .start_ticks = chunk.base_ticks,
					      .window_thread = thread}));
	}
	struct trace_stream *stream = &trace->threads[trace->thread_count - 1];
	if (place->kind == TRACE_CHUNK_CALLS)
		stream->calls = list;
	else if (place->kind == TRACE_CHUNK_TOTALS)
		stream->totals = list;
	else
		find_window(stream, list, descriptor);
}

static void find_streams(struct trace *trace, int descriptor)
{
	if (trace->chunk_count > 1)
		qsort(trace->chunks, trace->chunk_count, sizeof *trace->chunks, by_stream);
	for (size_t first = 0, end = 0; first < trace->chunk_count; first = end) {
		const struct chunk_place *place = &trace->chunks[first];
		while (end < trace->chunk_count && trace->chunks[end].stream == place->stream &&
		       trace->chunks[end].kind == place->kind)
			end++;
		struct chunk_list list = {place, end - first};
		if (place->kind == TRACE_CHUNK_DEFINITIONS)
			trace->definitions = list;
		else if (place->kind == TRACE_CHUNK_DEVICE_WORK)
			trace->device_work = list;
		else
			add_to_stream(trace, list, descriptor);
	}
}

/* The size is taken after the header, so that a trace which is growing does not look cut short. */
static struct trace *open_at(const char *path, int descriptor, uint64_t start)
{
	struct trace *trace = allocate(sizeof *trace);
	const struct trace_header *header = &trace->header;
	trace->process.path = intern_text(path);
	trace->start = start;
	struct stat status;
	if (!read_header(trace, descriptor) || fstat(descriptor, &status) != 0) {
		free(trace);
		return NULL;
	}
	uint64_t size = (uint64_t)status.st_size - start;
	trace->cut_short = size < header->reserved_size;
	trace->size = start + ((header->flags & TRACE_REDUCED) && !trace->cut_short
				       ? header->reserved_size
				       : size);
	trace->device = status.st_dev;
	trace->inode = status.st_ino;
	trace->spool = -1;
	trace->process = (struct process){
		.path = trace->process.path,
		.writer = FIXED_TEXT(header->writer),
		.run = FIXED_TEXT(header->run),
		.host = FIXED_TEXT(header->host),
		.pid = header->pid,
		.rank = header->rank,
		.fate = find_fate(header, descriptor),
		.incomplete = trace->cut_short || header->stop != TRACE_STOP_NONE ||
			      (header->flags & TRACE_LOSSY) ||
			      ((header->flags & TRACE_BUFFERED) && !header->exit_ticks),
		.is_summarised = header->flags & TRACE_SUMMARISED,
		.is_reduced = header->flags & TRACE_REDUCED,
		.called_exec = header->flags & TRACE_REPLACED,
		.start_unix_ns = header->start_unix_ns,
	};
	find_chunks(trace, descriptor);
	find_streams(trace, descriptor);
	return trace;
}

struct trace *trace_open(const char *path, int descriptor, bool reopenable)
{
	struct trace *trace = open_at(path, descriptor, 0);
	if (trace && !reopenable)
		trace->spool = descriptor;
	else
		close(descriptor);
	return trace;
}

/* A damaged header costs only its own process. */
struct trace *trace_open_next(const struct trace *previous)
{
	if (!(previous->header.flags & TRACE_FOLLOWED))
		return NULL;
	const char *path = previous->process.path;
	int descriptor = previous->spool >= 0 ? previous->spool : open(path, O_RDONLY | O_CLOEXEC);
	struct trace *next = NULL;
	struct trace_header header;
	uint64_t expected = previous->size > previous->start ? previous->size
							     : previous->start + TRACE_BLOCK_SIZE;
	for (uint64_t start = expected;
	     !next && pread(descriptor, &header, sizeof header, (off_t)start) == sizeof header;
	     start += TRACE_BLOCK_SIZE)
		next = has_magic(&header) ? open_at(path, descriptor, start) : NULL;
	if (!next || next->start != expected)
		notice("%s: %s at byte %" PRIu64 "; some of its processes are missing", path,
		       next ? "damaged" : "cut short or damaged", expected);
	if (next)
		next->spool = previous->spool;
	if (previous->spool < 0 && descriptor >= 0)
		close(descriptor);
	return next;
}

/* A run can have more files than a process has descriptors. */
static ssize_t read_at(const struct trace *trace, void *bytes, size_t size, uint64_t offset)
{
	if (trace->spool >= 0)
		return pread(trace->spool, bytes, size, (off_t)offset);
	int descriptor = open(trace->process.path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return -1;
	struct stat status;
	bool same_file = fstat(descriptor, &status) == 0 && status.st_dev == trace->device &&
			 status.st_ino == trace->inode;
	ssize_t length = same_file ? pread(descriptor, bytes, size, (off_t)offset) : -1;
	close(descriptor);
	return length;
}

bool trace_read_chunk(struct trace *trace, const struct chunk_place *place,
		      struct chunk_buffer *buffer, struct trace_chunk *header,
		      struct byte_reader *records)
{
	if (!buffer->bytes || buffer->capacity < place->size) {
		buffer->bytes = checked(realloc(buffer->bytes, place->size));
		buffer->capacity = place->size;
	}
	ssize_t length = read_at(trace, buffer->bytes, place->size, place->offset);
	progress_advance(place->size);
	if (length >= (ssize_t)sizeof *header)
		memcpy(header, buffer->bytes, sizeof *header);
	if (length < (ssize_t)sizeof *header || length < header->header_size) {
		trace_note_damage(trace, place->offset);
		return false;
	}
	*records = (struct byte_reader){buffer->bytes + header->header_size, buffer->bytes + length,
					false};
	uint32_t sealed = (uint32_t)header->seal;
	bool all_here = sealed <= (size_t)(records->end - records->next);
	if (all_here ? trace_seal(records->next, sealed) == header->seal : length < place->size)
		return true;
	trace_note_damage(trace, place->offset);
	return false;
}

bool trace_read_window(struct trace *trace, const struct chunk_place *place,
		       struct chunk_buffer *buffer, struct trace_window_half *half,
		       struct byte_reader *records)
{
	struct trace_window window;
	struct byte_reader whole;
	*records = (struct byte_reader){0};
	if (!trace_read_chunk(trace, place, buffer, &window.chunk, &whole) ||
	    whole.end < buffer->bytes + sizeof window)
		return false;
	memcpy(&window, buffer->bytes, sizeof window);
	const uint8_t *start =
		buffer->bytes + trace_window_half_offset(place->size, window.commits);
	const uint8_t *end = start + trace_window_half_size(place->size);
	if (start + sizeof *half > whole.end)
		return false;
	memcpy(half, start, sizeof *half);
	*records = (struct byte_reader){start + sizeof *half, end < whole.end ? end : whole.end,
					false};
	return true;
}

uint64_t trace_window_commits(const struct trace *trace, const struct trace_stream *stream)
{
	struct trace_window window;
	if (stream->window &&
	    read_at(trace, &window, sizeof window, stream->window->offset) == sizeof window)
		return window.commits;
	return UINT64_MAX;
}

void trace_read_records(struct trace *trace, const struct chunk_list *list,
			bool (*read)(struct trace *trace, uint8_t tag, struct byte_reader *payload))
{
	struct chunk_buffer buffer = {0};
	for (size_t i = 0; i < list->chunk_count; i++) {
		const struct chunk_place *place = &list->chunks[i];
		struct trace_chunk header;
		struct byte_reader in;
		if (!trace_read_chunk(trace, place, &buffer, &header, &in))
			continue;
		while (in.next < in.end && *in.next != TRACE_END && !in.overrun) {
			uint8_t tag = *in.next++;
			struct byte_reader payload = bytes_get(&in);
			if (in.overrun ? !trace->cut_short : !read(trace, tag, &payload))
				trace_note_damage(trace, place->offset);
		}
	}
	free(buffer.bytes);
}

void trace_report_losses(const struct trace *trace)
{
	const struct process *process = &trace->process;
	if (trace->cut_short)
		notice("%s: cut short at byte %" PRIu64 " of %" PRIu64
		       "; reading it as far as it goes",
		       process->path, trace->size, trace->start + trace->header.reserved_size);
	if (trace->damaged_at)
		notice("%s: damaged, first in the chunk at byte %" PRIu64
		       "; the calls in damaged chunks are left out",
		       process->path, trace->damaged_at);
	if (trace->header.stop != TRACE_STOP_NONE)
		notice("%s: recording stopped early, %s; later calls are missing", process->path,
		       trace->header.stop == TRACE_STOP_SIZE_LIMIT ? "at a size limit"
								   : "when a write failed");
	if (trace->header.flags & TRACE_LOSSY)
		notice("%s: the trace of process %" PRIu32
		       " was cut short or damaged when it was reduced",
		       process->path, process->pid);
	if (trace->header.flags & TRACE_WAS_RUNNING)
		notice("%s: process %" PRIu32 " was still running when its trace was reduced",
		       process->path, process->pid);
	else if (process->fate == PROCESS_RUNNING)
		notice("%s: process %" PRIu32 " is still running; these are its calls so far",
		       process->path, process->pid);
	else if ((trace->header.flags & TRACE_BUFFERED) && process->fate == PROCESS_VANISHED)
		notice("%s: written through buffers by a process that did not exit normally; its "
		       "last calls may be missing",
		       process->path);
}

/* Reduced traces share a spool, which stays open. */
void trace_close(struct trace *trace)
{
	if (trace->spool >= 0 && !(trace->header.flags & TRACE_REDUCED))
		close(trace->spool);
	hash_table_free(&trace->defined, NULL);
	hash_table_free(&trace->stacks, NULL);
	free(trace->process.facts);
	free(trace->process.functions);
	free(trace->device_times);
	free(trace->chunks);
	free(trace->threads);
	free(trace);
}
