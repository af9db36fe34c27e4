/* The table of log formats. */
#ifndef DIAGTRACE_INPUT_LOG_FORMATS_H
#define DIAGTRACE_INPUT_LOG_FORMATS_H

#include "input/log/parse/format.h"

/* Ended by NULL. */
extern const struct log_format *const log_formats[];

#endif
