/* DIAGTRACE_CHECK=nan, for a call whose spec has scan rules. The thread is marked busy throughout,
 * and the call is its innermost. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_NAN_CHECK_H
#define DIAGTRACE_FEATURES_OPERANDS_NAN_CHECK_H

#include "record/thread.h"

/* Says whether an input has a NaN or Inf. Call this after the entry is recorded. If a bad pointer
 * crashes the scan, the trace then shows the call, as it would if the library had crashed. */
bool nan_check_inputs(struct thread *self);

/* Says whether an output has a NaN or Inf that no input was seen to have. */
bool nan_check_outputs(struct thread *self);

#endif
