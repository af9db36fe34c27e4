/* Reading what a trace says of its system, modules, functions, texts and handles. */
#ifndef DIAGTRACE_INPUT_TRACE_DEFINITIONS_H
#define DIAGTRACE_INPUT_TRACE_DEFINITIONS_H

#include "input/trace/chunks.h"

/* Views search these lists linearly, so the limits keep their time linear in the trace's size. */
#define TRACE_MAX_FACTS 4096
#define TRACE_MAX_ENUMERATORS 4096 /* in one enumeration */
#define TRACE_MAX_LIBRARIES 1024   /* each counted once for each family that it serves */

/* Gives false, after saying why, for a trace that passes a limit. */
bool trace_read_definitions(struct trace *trace);

/* An object_file, enumeration, function, string or handle, as the kind says; or NULL. */
const void *trace_defined(const struct trace *trace, enum trace_definition kind, uint64_t id);

/* Stands for a function whose definition is lost. Its calls still count. */
const struct function *undefined_function(uint64_t id, unsigned input_words, unsigned output_words);

/* Stands for all the regions that came after a summary reached its limit on shapes. */
const struct function *pooled_regions(void);

#endif
