/* The builtin of state rules that serves both vendors' GPU libraries. */
#ifndef DIAGTRACE_FEATURES_GPU_BUILTINS_H
#define DIAGTRACE_FEATURES_GPU_BUILTINS_H

#include "features/state/rule_value.h"

builtin_function redirect_lookup;

#endif
