/* Writing a reduced trace, which has totals in place of single calls. The file holds one complete
 * trace for each process, one after another. So ranks can still be compared, and a process that is
 * in two inputs can be recognised and counted once. */
#ifndef DIAGTRACE_EXPORT_REDUCED_H
#define DIAGTRACE_EXPORT_REDUCED_H

#include "input/inputs.h"

#include <stdio.h>

void write_reduced(FILE *out, struct inputs *inputs);

#endif
