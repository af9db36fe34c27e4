/* Asking a library that the program has already called for its version. */
#ifndef DIAGTRACE_FEATURES_GPU_VERSIONS_H
#define DIAGTRACE_FEATURES_GPU_VERSIONS_H

#include "record/arg_spec.h"

/* Says whether it can be asked after this call. */
bool can_ask_gpu_library(const struct arg_spec *spec, bool call_succeeded);

void note_gpu_library_version(const struct arg_spec *spec);

#endif
