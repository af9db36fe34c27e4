/* The part of an emitted GPU program that makes its buffers. */
#ifndef DIAGTRACE_BENCH_GPU_EMIT_BUFFERS_H
#define DIAGTRACE_BENCH_GPU_EMIT_BUFFERS_H

#include "bench/gpu/plan.h"

/* Declares a `void *` of the buffer's name, and NAME_list if it is listed. */
void emit_buffer(FILE *out, const struct buffer *buffer);

/* Defines the functions that `body` calls. */
void print_gpu_helpers(FILE *out, const char *body);

#endif
