/* The lines of hipBLASLt and cuBLASLt that start [time][library][pid][level][function]. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_BLASLT_TRACE_H
#define DIAGTRACE_INPUT_LOG_AMD_BLASLT_TRACE_H

#include "input/log/parse/format.h"

#define HIPBLASLT_MARKER "[HIPBLASLT]["

/* For a matmul's Trace line, fills in the draft and the record, but not the record's form. For any
 * other line, leaves both alone. */
enum log_verdict read_blaslt_trace(const struct log_line *line, struct call_draft *draft,
				   struct log_record *record);

#endif
