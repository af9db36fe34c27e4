/* What the files of the stand-in driver share.
 *
 * The driver reports on stderr each call that a tracer must never add: one that initialises,
 * makes a context, waits for the device or breaks a capture. Comparing with an untraced run then
 * finds it. */
#ifndef DIAGTRACE_STANDIN_DRIVER_H
#define DIAGTRACE_STANDIN_DRIVER_H

/* With this the header declares every version of each function. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <stdbool.h>

#include "device.h"
#include "observer.h"

#pragma GCC visibility push(hidden)

/* False, with a report, before cuInit and in a forked child. */
bool driver_is_usable(const char *function);

bool map_device_memory(void);

/* Reports the call, and fails it and the capture if one is under way. */
CUresult wait_for_device(const char *function);

/* Null unless the handle is that of a loaded CUfunction or CUkernel. */
const struct kernel *find_kernel(const void *handle);

/* One driver call puts these on a stream, as CUPTI's callback `id`. */
CUresult submit(uint32_t id, CUstream stream, const struct work *works, size_t count);

#pragma GCC visibility pop

#endif
