/* The lines of hipBLASLt and cuBLASLt that start [time][library][pid][level][function]. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_BLASLT_TRACE_H
#define DIAGTRACE_INPUT_LOG_AMD_BLASLT_TRACE_H

#include "input/log/parse/format.h"

#define HIPBLASLT_MARKER "[HIPBLASLT]["

/* The record has the draft, and no form, if the line is a product's. Otherwise it is left alone. */
enum log_verdict read_blaslt_trace(const struct log_line *line, struct call_draft *draft,
				   struct log_record *record);

#endif
