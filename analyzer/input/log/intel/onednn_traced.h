/* A traced execution of a oneDNN primitive. The preload records pieces of the line that oneDNN's
 * log would have, and this makes the same row of them as the log's reader does. */
#ifndef DIAGTRACE_INPUT_LOG_INTEL_ONEDNN_TRACED_H
#define DIAGTRACE_INPUT_LOG_INTEL_ONEDNN_TRACED_H

#include "common/base/hash_table.h"
#include "common/call/call.h"

bool onednn_is_execution(const struct routine *routine);

/* Replaces the call's function and inputs, and gives it a bench line. Its outputs keep their
 * places. A call with no valid description is left alone. The cache's items are freed with free().
 */
void onednn_name_execution(struct call *call, struct hash_table *cache);

#endif
