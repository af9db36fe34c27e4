/* The host or device memory behind a replay program's buffers. */
#ifndef DIAGTRACE_BENCH_GPU_BUFFERS_H
#define DIAGTRACE_BENCH_GPU_BUFFERS_H

#include "bench/gpu/driver.h"
#include "bench/gpu/program.h"

struct buffer_store {
	const struct driver *driver;
	struct problem *problem;
};

/* Allocates the buffer, and fills it unless it is a workspace. */
bool buffer_make(const struct buffer_store *store, struct buffer *buffer);

/* These do nothing for a buffer that is not restored. A device copy is only queued. */
bool buffer_save(const struct buffer_store *store, struct buffer *buffer);
bool buffer_restore(const struct buffer_store *store, const struct buffer *buffer);

/* Sets `status` to the buffer's first integer that is not 0, and `place` to its index. `status` is
 * 0 if they all are. */
bool buffer_status(const struct buffer_store *store, const struct buffer *buffer, int32_t *status,
		   size_t *place);

void buffer_free(const struct buffer_store *store, struct buffer *buffer);

#endif
