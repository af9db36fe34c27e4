/* What a reader must know about the times of GPU calls. */
#ifndef DIAGTRACE_VIEW_CAVEATS_H
#define DIAGTRACE_VIEW_CAVEATS_H

#include "input/inputs.h"

#include <stdio.h>

void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs);

/* These say what the calls and times that have been read leave out, if anything. The first gives
 * lines, each after `prefix`; the second a comma and the member `caveats`; the third notices. */
void print_caveats(FILE *out, const char *prefix, const struct inputs *inputs);
void print_caveats_member(FILE *out, const struct inputs *inputs);
void warn_of_caveats(const struct inputs *inputs);

#endif
