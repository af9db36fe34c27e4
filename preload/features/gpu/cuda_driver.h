/* Questions to the CUDA driver. None of them makes a context or waits for a device. */
#ifndef DIAGTRACE_FEATURES_GPU_CUDA_DRIVER_H
#define DIAGTRACE_FEATURES_GPU_CUDA_DRIVER_H

#include "features/state/rule_value.h"

/* Given a CUfunction or a CUkernel. */
builtin_function cuda_kernel_name;

/* The program has initialised the driver. */
builtin_function cuda_initialised;

/* If dlopen loaded the tracer, the program may have initialised the driver unseen. */
void cuda_adopt_running_driver(void);

#endif
