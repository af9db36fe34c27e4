/* cuDNN's convolutions, whose values have the same names as MIOpen's. One from a graph becomes the
 * older call that diag-bench can make, and either kind becomes MIOpen's for ROCm. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_CONVOLUTION_H
#define DIAGTRACE_MODEL_TRANSLATE_CONVOLUTION_H

#include "common/call/call_draft.h"

bool is_cudnn_convolution(const struct routine *routine);
bool is_graph_convolution(const struct routine *routine);

/* False if the target has no such call. `varying` is changed to the draft's words. */
bool translate_convolution(const struct routine *routine, const uint64_t *inputs, bool for_rocm,
			   struct call_draft *draft, uint64_t *varying);

/* The libcudnn beside a libcudnn_graph, which lacks the older calls. NULL for any other path, or
 * for none. The caller frees it. */
char *whole_cudnn_of(const char *path);

#endif
