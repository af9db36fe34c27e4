/* The C functions that a state rule can call, for what only code can ask of a library. */
#ifndef DIAGTRACE_FEATURES_GPU_BUILTINS_H
#define DIAGTRACE_FEATURES_GPU_BUILTINS_H

#include "common/catalog/state_rules.h"
#include "features/gpu/rule_value.h"

extern builtin_function *const builtins[BUILTIN_COUNT];

#endif
