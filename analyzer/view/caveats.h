/* Warnings about what the figures leave out: missing calls, and the limits of GPU timing. */
#ifndef DIAGTRACE_VIEW_CAVEATS_H
#define DIAGTRACE_VIEW_CAVEATS_H

#include "input/inputs.h"

#include <stdio.h>

void print_meaning_of_gpu_times(FILE *out, const struct inputs *inputs);

/* Each of these prints the caveats of inputs that have been read, or nothing if there are none.
 * print_caveats gives lines of text that start with `prefix`. print_caveats_member gives a comma
 * and the JSON member `caveats`. warn_of_caveats prints to stderr. */
void print_caveats(FILE *out, const char *prefix, const struct inputs *inputs);
void print_caveats_member(FILE *out, const struct inputs *inputs);
void warn_of_caveats(const struct inputs *inputs);

#endif
