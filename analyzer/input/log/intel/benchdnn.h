/* The command for benchdnn, oneDNN's client, that repeats a logged matmul or convolution. */
#ifndef DIAGTRACE_INPUT_LOG_INTEL_BENCHDNN_H
#define DIAGTRACE_INPUT_LOG_INTEL_BENCHDNN_H

#include "input/log/intel/onednn_primitive.h"

/* Both are interned, or NULL if the primitive has no command. */
struct benchdnn_line {
	const char *command;
	const char *left_out; /* as in struct bench_totals */
};

struct benchdnn_line benchdnn_line_for(const struct onednn_primitive *primitive);

#endif
