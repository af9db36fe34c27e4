#include "trace_support.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/allocate.h"
#include "seeded.h"

/* cr_redirect_stderr would send the messages to a pipe, which they would fill. */
void discard_messages(void)
{
	stderr = fopen("/dev/null", "we");
}

bool open_bytes(struct inputs *inputs, const uint8_t *bytes, size_t size)
{
	static int file;
	static char *path;

	if (!path) {
		file = memfd_create("trace", MFD_CLOEXEC);
		path = format_text("/proc/self/fd/%d", file);
	}
	CHECK(ftruncate(file, (off_t)size) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size,
	      "cannot write the trace");
	return inputs_open_share(inputs, &path, 1);
}

size_t random_used_byte(const struct builder *trace, uint64_t *seed)
{
	size_t block = TRACE_BLOCK_SIZE * random_below(seed, trace->size / TRACE_BLOCK_SIZE);
	size_t used = TRACE_BLOCK_SIZE;

	while (used > 1 && trace->bytes[block + used - 1] == 0)
		used--;
	return block + random_below(seed, used);
}

void remove_seals(struct builder *trace)
{
	for (size_t offset = TRACE_BLOCK_SIZE; offset < trace->size; offset += TRACE_BLOCK_SIZE)
		memset(trace->bytes + offset + offsetof(struct trace_chunk, seal), 0, 8);
}
