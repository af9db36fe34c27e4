#include "input/trace/chunks.h"

#include "base/message.h"
#include "base/redaction.h"
#include "common/base/allocate.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opens the file for each read, since a run can have more files than a process has descriptors. */
static ssize_t read_at(const struct trace *trace, void *bytes, size_t size, uint64_t offset)
{
	if (trace->spool >= 0)
		return pread(trace->spool, bytes, size, (off_t)offset);
	int descriptor = open(unredacted(trace->process.path), O_RDONLY | O_CLOEXEC);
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

bool trace_read_double_buffer(struct trace *trace, const struct chunk_place *place,
			      struct chunk_buffer *buffer, struct trace_buffer_half *half,
			      struct byte_reader *records)
{
	struct trace_double_buffer double_buffer;
	struct byte_reader whole;
	*records = (struct byte_reader){0};
	if (!trace_read_chunk(trace, place, buffer, &double_buffer.chunk, &whole) ||
	    whole.end < buffer->bytes + sizeof double_buffer)
		return false;
	memcpy(&double_buffer, buffer->bytes, sizeof double_buffer);
	const uint8_t *start =
		buffer->bytes + trace_buffer_half_offset(place->size, double_buffer.commits);
	const uint8_t *end = start + trace_buffer_half_size(place->size);
	if (start + sizeof *half > whole.end)
		return false;
	memcpy(half, start, sizeof *half);
	*records = (struct byte_reader){start + sizeof *half, end < whole.end ? end : whole.end,
					false};
	return true;
}

uint64_t trace_buffer_commits(const struct trace *trace, const struct trace_stream *stream)
{
	struct trace_double_buffer double_buffer;
	if (stream->double_buffer && read_at(trace, &double_buffer, sizeof double_buffer,
					     stream->double_buffer->offset) == sizeof double_buffer)
		return double_buffer.commits;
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
