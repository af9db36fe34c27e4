/* The modes that rocblas-bench's options set, and the values that it works out for itself. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_OPTIONS_H
#define DIAGTRACE_INPUT_LOG_AMD_ROCBLAS_OPTIONS_H

#include "input/log/amd/client_line.h"

option_reader read_rocblas_options;

#endif
