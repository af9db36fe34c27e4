/* The modes that rocblas-bench's options set, and the values that it works out for itself. */
#ifndef DIAGTRACE_ROCBLAS_OPTIONS_H
#define DIAGTRACE_ROCBLAS_OPTIONS_H

#include "input/dialect/client_line.h"

option_reader read_rocblas_options;

#endif
