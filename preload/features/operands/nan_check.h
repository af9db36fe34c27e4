/* DIAGTRACE_CHECK=nan, for a call whose spec has scan rules. The thread is marked busy throughout,
 * and the call is its innermost. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_NAN_CHECK_H
#define DIAGTRACE_FEATURES_OPERANDS_NAN_CHECK_H

#include "record/thread.h"

/* After the entry is recorded, so that a bad pointer leaves the same trace as it would have. */
void nan_check_inputs(struct thread *self);

/* Says whether an output has a NaN or Inf that no input was seen to have. */
bool nan_check_outputs(struct thread *self);

#endif
