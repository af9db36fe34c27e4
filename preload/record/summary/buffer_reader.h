/* Reading a full buffer's records back, and adding the finished calls to the totals. Summary mode
 * works this way so that recording a call needs no test for the mode. */
#ifndef DIAGTRACE_RECORD_SUMMARY_BUFFER_READER_H
#define DIAGTRACE_RECORD_SUMMARY_BUFFER_READER_H

#include "record/summary/launches.h"
#include "record/summary/totals.h"
#include "record/thread.h"

#define NAME_SLOTS 65537 /* more than the catalog can have functions */

struct reader_site {
	struct site *site;
	uint32_t module;
	uint64_t offset;
	uint64_t *calls_of_name;
	/* The entry that its last call was added to, valid while the inputs and `caller` are the
	 * same. */
	struct aggregate_entry *caller;
	struct aggregate_entry *place;
};

struct open_call {
	struct aggregate_call call;
	const struct arg_spec *spec;
	struct reader_site *site;
	struct aggregate_entry *place;
	struct timed_call *timed; /* from its first launch on, if it has a count of operations */
	bool began_before_summary;
	uint64_t earlier_flush_ticks;
	uint64_t inputs[TRACE_MAX_WORDS];
};

/* All zeros is ready for use. */
struct buffer_reader {
	uint32_t depth;
	uint64_t flush_ticks; /* in all */
	uint64_t last_flush_ticks;
	uint64_t last_flush_end;
	struct reader_site sites[TRACE_MAX_SITES];
	struct open_call frames[TRACE_MAX_DEPTH];
	struct {
		uint32_t name; /* its place in the catalog's text, plus 1 */
		uint64_t calls;
	} names[NAME_SLOTS];
};

/* Overwrites the thread's sites, so a new buffer must follow. Calls that are still open in the
 * buffer but no longer on the thread's stack count as unwound. Gives false if recording has
 * stopped. */
bool aggregate_buffer(struct buffer_reader *reader, struct totals *totals, struct thread *self,
		      const struct trace_buffer_half *half, size_t size);

/* Call this when the next buffer could not be allocated. Calls that are still open will then be
 * entered afresh from a later one. */
void buffer_reader_drop_open_calls(struct buffer_reader *reader);

/* Aggregating a full buffer is tracer overhead. This subtracts it from the calls that are still
 * running. */
void buffer_reader_note_flush(struct buffer_reader *reader, uint64_t start, uint64_t end);

#endif
