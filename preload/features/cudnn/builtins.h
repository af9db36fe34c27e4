/* What state rules need C for, to follow cuDNN's descriptors. These only watch what the program
 * sets: asking cuDNN would change its last error and add to its log. */
#ifndef DIAGTRACE_FEATURES_CUDNN_BUILTINS_H
#define DIAGTRACE_FEATURES_CUDNN_BUILTINS_H

#include "features/state/rule_value.h"

/* Of the descriptor, after cudnnBackendSetAttribute or cudnnBackendGetAttribute has succeeded. */
builtin_function cudnn_attribute_set;
builtin_function cudnn_attribute_got;

/* Of an older tensor descriptor whose lengths and strides are set: its cudnn_layout. */
builtin_function cudnn_layout;

#endif
