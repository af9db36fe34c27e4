/* What the recorder does for a GPU function beyond its steps: handles, derived values, scalars that
 * may be on the device, and following the state that those depend on. */
#ifndef DIAGTRACE_GPU_CALLS_H
#define DIAGTRACE_GPU_CALLS_H

#include "record/machine.h"
#include "record/plan.h"

/* Calls from this module are made on the tracer's behalf. NULL names none. */
void gpu_calls_ignore_from(const struct module *module);
bool gpu_call_is_the_tracers(const struct saved_call *saved);

/* Says whether the call's return must be seen even if it is not recorded. */
bool gpu_call_entered(const struct plan *plan, const struct saved_call *saved);
void gpu_call_returned(const struct plan *plan, const struct saved_call *saved, bool recorded);

/* Completes the inputs or outputs that the steps have captured, and gives a bit for each word that
 * differs from `previous`. */
uint64_t gpu_capture(const struct plan *plan, const struct saved_call *saved, enum field_role side,
		     uint64_t *words, const uint64_t *previous);

#endif
