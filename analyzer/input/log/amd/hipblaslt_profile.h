/* A row of hipBLASLt's profile, whose keys are hipblaslt-bench's options. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_HIPBLASLT_PROFILE_H
#define DIAGTRACE_INPUT_LOG_AMD_HIPBLASLT_PROFILE_H

#include "input/log/amd/client_line.h"

/* Reads the pairs that follow the function's name, and fills in all of the record but its twin
 * key. */
bool read_hipblaslt_profile(const char *pairs, struct client_line *row);

#endif
