/* A traced execution of a cuDNN graph. The preload records a text that names a function of
 * cudnn-graphs.api and gives its values, and this makes the call into one of that function. */
#ifndef DIAGTRACE_INPUT_LOG_NVIDIA_CUDNN_TRACED_H
#define DIAGTRACE_INPUT_LOG_NVIDIA_CUDNN_TRACED_H

#include "common/base/hash_table.h"
#include "common/call/call.h"

bool cudnn_is_execution(const struct routine *routine);

/* Replaces the call's function and inputs. Its outputs keep their places. A call with no valid text
 * is left alone. The cache's items are freed with free(). */
void cudnn_name_execution(struct call *call, struct hash_table *cache);

#endif
