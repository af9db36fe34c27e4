/* One named value about the machine or the process, as a trace stores it. */
#ifndef DIAGTRACE_COMMON_PROBE_FACT_H
#define DIAGTRACE_COMMON_PROBE_FACT_H

#include "common/format/trace_format.h"

#include <stddef.h>

#define FACT_MAX_LENGTH 32768

struct fact {
	const char *section;
	const char *key;
	enum fact_kind kind;
	const char *value;
	size_t length;
};

typedef void fact_sink(void *context, const struct fact *fact);

#endif
