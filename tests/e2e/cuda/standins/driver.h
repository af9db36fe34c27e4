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

/* Reports the call on stderr. During a graph capture it also fails, and breaks the capture. */
CUresult wait_for_device(const char *function);

/* Null unless the handle is that of a loaded CUfunction or CUkernel. */
const struct kernel *find_kernel(const void *handle);

/* Puts the work of one driver call on a stream. `id` is CUPTI's callback id for that call. */
CUresult submit(uint32_t id, CUstream stream, struct work *work);

/* The parts of submit. The first gives the call's correlation id. */
uint32_t begin_call(uint32_t id, const void *arguments);
void run_work(const struct work *work, uint32_t correlation);
void end_call(uint32_t id, const void *arguments, uint32_t correlation);

/* Gives the time at which the work starts, or 0 if the device keeps no real time. */
uint64_t schedule_work(const struct work *work);
void finish_work(void);

void report_clone(const struct work *original, const struct work *clone);

/* These give false, and do nothing, if the stream is not being captured. */
bool capture_work(CUstream stream, const struct work *work);
bool capture_event(CUevent event, CUstream stream);

/* Gives false if there are none. */
bool break_captures(void);

#pragma GCC visibility pop

#endif
