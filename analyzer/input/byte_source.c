#include "input/byte_source.h"

#include "common/allocate.h"
#include "input/notice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE ((size_t)64 << 10)

/* The times in a trace keep it from packing nearly so well. */
#define LARGEST_RATIO 200
#define SIZE_AT_ANY_RATIO ((uint64_t)64 << 20)

void source_open(struct byte_source *source, int descriptor)
{
	*source = (struct byte_source){.file = checked(gzdopen(descriptor, "rb"))};
	source_refill(source);
}

bool source_refill(struct byte_source *source)
{
	size_t kept = source->end - source->start;
	if (source->start > 0)
		memmove(source->bytes, source->bytes + source->start, kept);
	if (kept + READ_SIZE > source->capacity) {
		source->capacity = 2 * kept + READ_SIZE;
		source->bytes = checked(realloc(source->bytes, source->capacity + 1));
	}
	int count = gzread(source->file, source->bytes + kept, READ_SIZE);
	source->start = 0;
	source->end = kept + (count > 0 ? (size_t)count : 0);
	source->bytes[source->end] = '\0';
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

/* A pipe does not tell how much of it has been read. */
static bool is_bomb(const struct byte_source *source)
{
	uint64_t size = (uint64_t)gztell(source->file);
	return source->counted > 0 && size > SIZE_AT_ANY_RATIO &&
	       size / source->counted > LARGEST_RATIO;
}

int source_spool(struct byte_source *source)
{
	FILE *copy = tmpfile();
	if (!copy)
		return -1;
	do {
		if (is_bomb(source)) {
			notice("gzip data that grows over %d times is refused; if it is a trace, "
			       "unpack it first",
			       LARGEST_RATIO);
			fclose(copy);
			errno = EFBIG;
			return -1;
		}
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
	*source = (struct byte_source){0};
	errno = saved_errno;
}
