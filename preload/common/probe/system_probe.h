/* Facts about the machine and this process. Probes start no program, call no numerical library
 * and do not allocate. They share buffers, so one thread at a time may run them. */
#ifndef DIAGTRACE_COMMON_PROBE_SYSTEM_PROBE_H
#define DIAGTRACE_COMMON_PROBE_SYSTEM_PROBE_H

#include "common/format/trace_format.h"

#include <stdbool.h>

#define FACT_MAX_LENGTH 32768

struct fact {
	const char *section;
	const char *key;
	enum fact_kind kind;
	const char *value;
	size_t length;
};

typedef void fact_sink(void *context, const struct fact *fact);

/* For the relative paths in the command line. The text must last. */
void probe_note_start_folder(const char *folder);

/* False for a recorded variable whose value is not plainly harmless. */
bool variable_is_harmless(const char *name, const char *value);

void probe_process(fact_sink *sink, void *context);
void probe_machine(fact_sink *sink, void *context);

/* The same, with `root` in front of the path of every file that is read. */
void probe_machine_under(const char *root, fact_sink *sink, void *context);

#endif
