/* Writing traces again with totals in place of calls. Each process stays a trace of its own, one
 * after another, so that ranks can still be compared and none can ever count twice. */
#ifndef DIAGTRACE_EXPORT_REDUCED_H
#define DIAGTRACE_EXPORT_REDUCED_H

#include "input/inputs.h"

#include <stdio.h>

void write_reduced(FILE *out, struct inputs *inputs);

#endif
