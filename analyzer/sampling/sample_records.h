/* Writing samples, once they are added up, as definitions of a trace; see diagtrace-format(5). */
#ifndef DIAGTRACE_SAMPLING_SAMPLE_RECORDS_H
#define DIAGTRACE_SAMPLING_SAMPLE_RECORDS_H

#include "common/probe/fact.h"
#include "export/chunk_writer.h"
#include "sampling/perf_events.h"
#include "sampling/python_lines.h"

/* A fact_sink for a chunk_writer. */
void write_fact(void *writer, const struct fact *fact);

/* Writes the time in each object, and in its costliest symbols. Samples with no object are left
 * out. `clock_offset_ns` turns a sample's time into Unix time. */
void write_native_times(struct chunk_writer *writer, struct native_sample *const *samples,
			size_t count, uint64_t sample_ns, uint64_t clock_offset_ns);

void write_line_times(struct chunk_writer *writer, const struct python_process *const *processes,
		      size_t count);

#endif
