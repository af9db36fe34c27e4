/* A trace's note that a call's operands or results held a NaN or Inf. */
#ifndef DIAGTRACE_INPUT_TRACE_NAN_H
#define DIAGTRACE_INPUT_TRACE_NAN_H

#include "common/call/call.h"
#include "common/format/trace_encoding.h"

/* A record that is damaged, or has an origin from a later release, reports nothing. */
struct nan_report read_nan_report(struct byte_reader *payload);

#endif
