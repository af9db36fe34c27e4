/* The part of an emitted GPU program that makes its buffers. */
#ifndef DIAGTRACE_BENCH_EMIT_GPU_BUFFERS_H
#define DIAGTRACE_BENCH_EMIT_GPU_BUFFERS_H

#include "bench/emit/emitter.h"
#include "bench/gpu/program.h"

/* Declares a `void *` of the buffer's name, and NAME_list if it is listed. */
void emit_buffer(struct emitter *emitter, const struct buffer *buffer);

/* The emitted function that allocates memory of the buffer's kind, on the host or the device. */
const char *allocator_for(struct emitter *emitter, const struct buffer *buffer);

#endif
