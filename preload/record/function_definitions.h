/* Describing a function in the trace, with its module and the enumerations of its arguments. */
#ifndef DIAGTRACE_RECORD_FUNCTION_DEFINITIONS_H
#define DIAGTRACE_RECORD_FUNCTION_DEFINITIONS_H

#include "record/arg_spec.h"

/* Needs the critical section. It does nothing the second time, and fails only when the file cannot
 * grow. */
bool define_function(struct arg_spec *spec);

#endif
