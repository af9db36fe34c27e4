/* What a reader must know about the times of GPU calls. */
#ifndef DIAGTRACE_GPU_TIMES_H
#define DIAGTRACE_GPU_TIMES_H

#include "input/inputs.h"

#include <stdio.h>

void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs);

#endif
