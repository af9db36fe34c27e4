/* The lines of the user's script that calls come from. Each is kept for good, and is defined in the
 * trace when a call first needs it. */
#ifndef DIAGTRACE_WRITER_SOURCES_H
#define DIAGTRACE_WRITER_SOURCES_H

#include "common/format/trace_format.h"

struct source {
	struct source *next;
	struct source_file *file;
	uint32_t id;
	uint32_t defined_in; /* see is_defined */
	uint32_t line;
	char function[];
};

/* Gives the one record with these values, or NULL if there are too many. A name that is not known
 * is empty, and a line that is not known is 0. It takes the critical section only for a new one. */
struct source *source_keep(enum source_language language, const char *file, const char *function,
			   uint32_t line);

/* Needs the critical section and a spare stack. */
bool define_source(struct source *source);

#endif
