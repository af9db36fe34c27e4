#include "writer/span/excerpt.h"

#include "common/format/thread_use.h"
#include "common/format/trace_encoding.h"
#include "common/format/trace_numbers.h"
#include "runtime/clock.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/settings.h"
#include "writer/definitions.h"
#include "writer/shared_stream.h"
#include "writer/size_limit.h"
#include "writer/trace_name.h"
#include "writer/trace_space.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static char path[PATH_MAX];
static struct trace_header header;
static struct trace_header outer_at_start;
static uint64_t end_offset;

static bool write_header(const struct claimed_file *file)
{
	return write_at(file->descriptor, &header, sizeof header, 0) &&
	       resize(file->descriptor, header.reserved_size);
}

static void describe_start(const struct span_settings *span)
{
	header = outer_at_start = *trace_file_header();
	memcpy(header.run, span->run, sizeof header.run);
	header.start_unix_ns = clock_unix_ns();
	header.start_ticks = clock_ticks();
	header.flags = (header.flags & ~(uint32_t)TRACE_LOCKED) | TRACE_SPAN | TRACE_EXCERPT;
	header.reserved_size = header.header_size;
	header.missed_calls = header.cpu_ns = header.cpu_wait_ns = header.exit_ticks = 0;
}

static int refuse(const char *cause, int error)
{
	message(MESSAGE_ERROR, "cannot write %s: %s", *path ? path : "a second trace", cause);
	return error ? error : EIO;
}

int excerpt_begin(const struct span_settings *span)
{
	*path = '\0';
	if (!definition_begin())
		return refuse("this process's own trace has stopped", EIO);
	if (settings.summarises || trace_is_summary())
		return refuse("this process's own trace is a summary", ENOTSUP);
	shared_streams_cut();
	describe_start(span);
	const char *outer_output = settings.output;
	struct run outer_run = this_run;
	settings.output = span->output;
	memcpy(this_run.id, span->run, sizeof this_run.id);
	struct claimed_file claimed;
	const char *problem = trace_name_claim(path, &claimed, write_header);
	int error = errno;
	settings.output = outer_output;
	this_run = outer_run;
	if (problem)
		return refuse(problem, error);
	close(claimed.descriptor);
	return 0;
}

void excerpt_end(void)
{
	end_offset = trace_file_size();
	header.exit_ticks = header.span_end_ticks = clock_ticks();
}

static bool is_text(struct byte_reader bytes, const char *text)
{
	return (size_t)(bytes.end - bytes.next) == strlen(text) &&
	       memcmp(bytes.next, text, strlen(text)) == 0;
}

/* The next two copy a record's payload, and give its new end, or NULL to leave the record out. */

/* The use of threads adds up over the process's life, and would be false of the span. */
static uint8_t *copy_definition(uint8_t *out, uint8_t kind, struct byte_reader in)
{
	struct byte_reader fields = in;
	struct byte_reader section = bytes_get(&fields);
	if (kind == TRACE_DEFINE_FACT && is_text(section, THREAD_USE_SECTION))
		return NULL;
	return mempcpy(out, in.next, (size_t)(in.end - in.next));
}

/* Its start counts from that of the trace. */
static uint8_t *copy_device_work(uint8_t *out, uint8_t kind, struct byte_reader in)
{
	(void)kind;
	out = varint_put(out, varint_get(&in));
	out = varint_put(out, varint_get(&in));
	int64_t start_ns = signed_from_word(varint_get(&in)) -
			   (int64_t)(header.start_unix_ns - outer_at_start.start_unix_ns);
	out = varint_put(out, word_from_signed(start_ns));
	return mempcpy(out, in.next, (size_t)(in.end - in.next));
}

/* It works in place. A record would grow only if the device's clock were far behind ours. */
static void filter_records(struct trace_chunk *chunk, uint8_t *scratch)
{
	uint8_t *first = (uint8_t *)(chunk + 1);
	uint8_t *end = (uint8_t *)chunk + chunk->size;
	uint8_t *out = first;
	for (struct byte_reader in = {.next = first, .end = end}; in.next < end && *in.next;) {
		uint8_t kind = *in.next++;
		struct byte_reader payload = bytes_get(&in);
		if (in.overrun)
			break;
		uint8_t *copied = chunk->kind == TRACE_CHUNK_DEFINITIONS
					  ? copy_definition(scratch, kind, payload)
					  : copy_device_work(scratch, kind, payload);
		if (!copied || copied - scratch > payload.end - payload.next)
			continue;
		size_t length = (size_t)(copied - scratch);
		*out = kind;
		out = mempcpy(varint_put(out + 1, length), scratch, length);
	}
	memset(out, 0, (size_t)(end - out));
	chunk->seal = trace_seal(first, (uint32_t)(out - first));
}

static bool read_at(int descriptor, void *bytes, size_t length, uint64_t offset)
{
	errno = EIO;
	return pread(descriptor, bytes, length, (off_t)offset) == (ssize_t)length;
}

/* `chunk` has room for two of the largest. */
static bool copy_chunks(int from, int to, struct trace_chunk *chunk)
{
	for (uint64_t offset = header.header_size; offset < trace_file_size();
	     offset += chunk->size) {
		if (!read_at(from, chunk, sizeof *chunk, offset) ||
		    chunk->size < TRACE_BLOCK_SIZE || chunk->size > TRACE_MAX_CHUNK_SIZE)
			return false;
		uint32_t size = chunk->size;
		if (chunk->kind != TRACE_CHUNK_DEFINITIONS &&
		    (offset < outer_at_start.reserved_size || offset >= end_offset))
			continue;
		if (!read_at(from, chunk, size, offset) || chunk->size != size)
			return false;
		if (chunk->kind == TRACE_CHUNK_DEFINITIONS ||
		    chunk->kind == TRACE_CHUNK_DEVICE_WORK)
			filter_records(chunk, (uint8_t *)chunk + TRACE_MAX_CHUNK_SIZE);
		if (!disk_can_spare(to, header.reserved_size, size) ||
		    !write_at(to, chunk, size, header.reserved_size))
			return false;
		header.reserved_size += size;
	}
	return true;
}

/* If the trace became a summary meanwhile, the totals began within the span, and so are its own. */
static void describe_end(void)
{
	const struct trace_header *outer = trace_file_header();
	header.flags |= outer->flags & TRACE_SUMMARISED;
	header.stop = outer->stop;
	header.ns_per_tick = clock_measure_ns_per_tick();
	header.missed_calls = outer->missed_calls - outer_at_start.missed_calls;
	header.cpu_ns = outer->cpu_ns - outer_at_start.cpu_ns;
	header.cpu_wait_ns = outer->cpu_wait_ns - outer_at_start.cpu_wait_ns;
}

int excerpt_write(void)
{
	const size_t buffer_size = (size_t)2 * TRACE_MAX_CHUNK_SIZE;
	describe_end();
	if (trace_is_summary())
		end_offset = trace_file_size();
	void *buffer = memory_map(buffer_size);
	int to = buffer ? storage_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK) : -1;
	int from = to >= 0 ? trace_file_reopen() : -1;
	bool is_whole = from >= 0 && copy_chunks(from, to, buffer);
	int error = errno;
	if (!is_whole)
		header.stop = TRACE_STOP_WRITE_FAILED;
	if (to >= 0 && !write_header(&(struct claimed_file){.descriptor = to}) && is_whole) {
		is_whole = false;
		error = errno;
	}
	if (from >= 0)
		close(from);
	if (to >= 0)
		close(to);
	if (buffer)
		munmap(buffer, buffer_size);
	return is_whole ? 0 : refuse(error_text(error), error);
}
