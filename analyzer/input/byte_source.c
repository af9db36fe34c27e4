#include "input/byte_source.h"

#include "common/allocate.h"
#include "input/notice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Also the longest line. */
#define CAPACITY ((size_t)1 << 20)
#define READ_SIZE ((size_t)64 << 10)

void source_open(struct byte_source *source, int descriptor)
{
	*source = (struct byte_source){.file = checked(gzdopen(descriptor, "rb")),
				       .bytes = allocate(CAPACITY + 1)};
	source_refill(source);
}

bool source_is_full(const struct byte_source *source)
{
	return source->end - source->start == CAPACITY;
}

bool source_refill(struct byte_source *source)
{
	size_t kept = source->end - source->start;
	if (source->start > 0)
		memmove(source->bytes, source->bytes + source->start, kept);
	size_t wanted = CAPACITY - kept < READ_SIZE ? CAPACITY - kept : READ_SIZE;
	int count = gzread(source->file, source->bytes + kept, (unsigned)wanted);
	source->start = 0;
	source->end = kept + (count > 0 ? (size_t)count : 0);
	z_off_t offset = gzoffset(source->file);
	if (offset > 0 && (uint64_t)offset > source->counted) {
		progress_advance((uint64_t)offset - source->counted);
		source->counted = (uint64_t)offset;
	}
	return count > 0;
}

const char *source_failure(const struct byte_source *source)
{
	int code;
	const char *text = gzerror(source->file, &code);
	if (code == Z_BUF_ERROR)
		return "the gzip data is cut short";
	return code == Z_OK	      ? NULL
	       : code == Z_ERRNO      ? strerror(errno)
	       : code == Z_DATA_ERROR ? "the gzip data is damaged"
				      : text;
}

int source_spool(struct byte_source *source)
{
	FILE *copy = tmpfile();
	if (!copy)
		return -1;
	do {
		fwrite(source->bytes + source->start, 1, source->end - source->start, copy);
		source->start = source->end;
	} while (!ferror(copy) && source_refill(source));
	int descriptor = fflush(copy) != 0 || ferror(copy) ? -1 : dup(fileno(copy));
	int failure = errno;
	fclose(copy);
	errno = failure;
	return descriptor;
}

void source_close(struct byte_source *source)
{
	int saved_errno = errno;
	gzclose(source->file);
	free(source->bytes);
	errno = saved_errno;
}
