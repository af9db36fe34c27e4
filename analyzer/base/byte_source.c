#include "base/byte_source.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/prefix.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define READ_SIZE ((size_t)64 << 10)
#define GZIP_MAGIC "\037\213"
#define WITH_GZIP_HEADER 16 /* added to inflate's window bits */

/* This uses inflate, since gzread cannot tell how much of a pipe it has read. */
struct gzip {
	z_stream stream;
	bool is_between_members;
	uint8_t packed[READ_SIZE];
};

/* Gives less than READ_SIZE only at the end. */
static size_t read_block(struct byte_source *source, void *block)
{
	size_t size = 0;
	while (size < READ_SIZE && !source->has_ended) {
		ssize_t count = read(source->descriptor, (char *)block + size, READ_SIZE - size);
		if (count < 0 && errno != EINTR)
			source->failure = strerror(errno);
		source->has_ended = count == 0 || source->failure;
		size += count > 0 ? (size_t)count : 0;
	}
	source->bytes_read += size;
	progress_advance(size);
	return size;
}

static bool has_packed_bytes(struct byte_source *source)
{
	struct gzip *gzip = source->gzip;
	if (gzip->stream.avail_in == 0) {
		gzip->stream.next_in = gzip->packed;
		gzip->stream.avail_in = (uInt)read_block(source, gzip->packed);
	}
	return gzip->stream.avail_in > 0;
}

/* Tapes pad with zeros, flash with 0xff, XMODEM with ^Z, and editors and echo add a newline. */
static bool is_padding(uint8_t byte)
{
	return byte == 0 || byte == 0xff || byte == 0x1a || isspace(byte);
}

/* A gzip file may have several members, with padding between them. */
static bool start_next_member(struct byte_source *source)
{
	z_stream *stream = &source->gzip->stream;
	for (; has_packed_bytes(source); stream->next_in++, stream->avail_in--) {
		if (*stream->next_in == GZIP_MAGIC[0])
			return inflateReset(stream) == Z_OK;
		if (!is_padding(*stream->next_in)) {
			source->failure = "the gzip data is damaged or is followed by other data";
			break;
		}
	}
	return false;
}

static size_t unpack_block(struct byte_source *source, void *block)
{
	struct gzip *gzip = source->gzip;
	gzip->stream.next_out = block;
	gzip->stream.avail_out = READ_SIZE;
	while (gzip->stream.avail_out > 0 && !source->failure &&
	       (gzip->is_between_members ? start_next_member(source)
					 : has_packed_bytes(source) || !source->failure)) {
		int code = inflate(&gzip->stream, Z_NO_FLUSH);
		gzip->is_between_members = code == Z_STREAM_END;
		if (code != Z_OK && code != Z_STREAM_END)
			source->failure = code == Z_BUF_ERROR	 ? "the gzip data is cut short"
					  : code == Z_DATA_ERROR ? "the gzip data is damaged"
								 : zError(code);
	}
	return READ_SIZE - gzip->stream.avail_out;
}

void source_open(struct byte_source *source, int descriptor)
{
	*source = (struct byte_source){.descriptor = descriptor};
	source_refill(source);
	if (!has_prefix(source->bytes, GZIP_MAGIC))
		return;
	struct gzip *gzip = allocate(sizeof *gzip);
	gzip->stream.next_in = memcpy(gzip->packed, source->bytes, source->end);
	gzip->stream.avail_in = (uInt)source->end;
	int code = inflateInit2(&gzip->stream, WITH_GZIP_HEADER + MAX_WBITS);
	source->gzip = gzip;
	source->failure = code == Z_OK ? source->failure : zError(code);
	source->end = 0;
	source_refill(source);
}

bool source_refill(struct byte_source *source)
{
	size_t kept = source->end - source->start;
	if (source->start > 0)
		memmove(source->bytes, source->bytes + source->start, kept);
	if (!source->bytes || kept + READ_SIZE > source->capacity) {
		source->capacity = 2 * kept + READ_SIZE;
		source->bytes = checked(realloc(source->bytes, source->capacity + 1));
	}
	size_t count = (source->gzip ? unpack_block : read_block)(source, source->bytes + kept);
	source->start = 0;
	source->end = kept + count;
	source->bytes[source->end] = '\0';
	return count > 0;
}

void source_close(struct byte_source *source)
{
	if (source->gzip)
		inflateEnd(&source->gzip->stream);
	if (source->bytes)
		close(source->descriptor);
	free(source->gzip);
	free(source->bytes);
	*source = (struct byte_source){0};
}
