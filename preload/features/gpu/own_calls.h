/* CUPTI calls the driver on our behalf, and those calls are not the program's. */
#ifndef DIAGTRACE_FEATURES_GPU_OWN_CALLS_H
#define DIAGTRACE_FEATURES_GPU_OWN_CALLS_H

#include "arch/machine.h"
#include "runtime/modules.h"

/* NULL names no module. */
void gpu_calls_ignore_from(const struct module *module);

bool gpu_call_is_the_tracers(const struct saved_call *saved);

#endif
