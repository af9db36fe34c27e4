/* Keeping room for a thread's records: in the next chunk of the trace, or once the trace is a
 * summary, in the thread's buffer. */
#ifndef DIAGTRACE_RECORD_CALL_STREAM_H
#define DIAGTRACE_RECORD_CALL_STREAM_H

#include "record/call_records.h"

/* Ends the chunk, and opens one that starts by restating the open calls. */
bool records_start_chunk(struct thread *self);

/* Makes sure that the records so far are in the file. It needs the critical section. */
void records_flush(struct thread *self);

void records_note_missed_call(void);

/* The slow path of records_site: the site is new, or the chunk is full. */
struct site *records_prepare_site(struct thread *self, struct arg_spec *spec,
				  uintptr_t return_address, struct source *source);

/* Fails if recording has stopped, or if the process is short of descriptors or memory. */
static inline bool records_make_room(struct thread *self)
{
	return records_have_room(self) || records_start_chunk(self);
}

/* Finds or defines a site, and leaves room for a record. NULL if that fails. */
static inline struct site *records_site(struct thread *self, struct arg_spec *spec,
					uintptr_t return_address, struct source *source)
{
	struct site *site = records_have_room(self)
				    ? site_at(self, *site_entry(self, spec, return_address, source))
				    : NULL;
	return __builtin_expect(site != NULL, 1)
		       ? site
		       : records_prepare_site(self, spec, return_address, source);
}

#endif
