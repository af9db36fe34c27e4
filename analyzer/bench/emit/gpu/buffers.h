/* The part of an emitted GPU program that makes its buffers. */
#ifndef DIAGTRACE_BENCH_EMIT_GPU_BUFFERS_H
#define DIAGTRACE_BENCH_EMIT_GPU_BUFFERS_H

#include "bench/gpu/program.h"

#include <stdio.h>

/* Declares a `void *` of the buffer's name, and NAME_list if it is listed. */
void emit_buffer(FILE *out, const struct buffer *buffer);

/* Defines the functions that `body` calls. */
void print_gpu_helpers(FILE *out, const char *body);

#endif
