#include "record/call_stream.h"

#include <string.h>

#include "record/function_definitions.h"
#include "record/summary/summary.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "writer/definitions.h"
#include "writer/sources.h"

/* Small at first, since most threads and processes make few calls. */
#define FIRST_CHUNK_SIZE (4U << 10)
#define CHUNK_DOUBLINGS 6

void records_flush(struct thread *self)
{
	if (self->summary)
		summary_publish(self);
	else
		chunk_flush(&self->chunk);
}

void records_note_missed_call(void)
{
	if (trace_file_has_stopped())
		return;
	critical_enter();
	trace_file_note_missed(1);
	critical_leave();
}

/* The old chunk stays mapped until the new one exists. If that fails, the old one is where the gap
 * is recorded. */
static void open_next_chunk(void *context)
{
	struct thread *self = context;
	if (!self->stream) {
		thread_enrol(self);
		self->last_ticks = clock_ticks();
	}
	if (!self->is_in_gap || (!chunk_is_stored(&self->chunk) && trace_file_open()))
		chunk_seal(&self->chunk);
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_CALLS,
		.size = FIRST_CHUNK_SIZE << self->doublings,
		.stream = self->stream,
		.sequence = self->sequence,
		.tid = self->tid,
		.base_ticks = self->last_ticks,
	};
	uint32_t least = sizeof header + records_least_room(self);
	struct chunk next;
	bool is_stored = chunk_is_stored(&self->chunk);
	if (is_stored && trace_switches_to_summary(least)) {
		records_note_gap(self);
		chunk_close(&self->chunk);
		self->limit = NULL;
		if (summary_adopt(self))
			summary_flush_buffer(self);
	} else if (is_stored && chunk_open(&next, header, least)) {
		chunk_release(&self->chunk);
		self->chunk = next;
		self->sequence++;
		self->doublings += self->doublings < CHUNK_DOUBLINGS;
		records_begin(self, next.base + next.size);
	} else {
		records_note_gap(self);
		self->limit = NULL;
		if (trace_file_has_stopped())
			chunk_close(&self->chunk);
	}
}

bool records_start_chunk(struct thread *self)
{
	if (trace_file_has_stopped() && !self->chunk.base)
		return false;
	if (self->summary)
		summary_flush_buffer(self);
	else
		critical_run(open_next_chunk, self);
	return self->limit != NULL;
}

struct call_definitions {
	struct arg_spec *spec;
	struct module *caller;
	struct source *source;
};

static bool are_defined(const struct call_definitions *wanted)
{
	return is_defined(&wanted->spec->defined_in) &&
	       (!wanted->caller || is_defined(&wanted->caller->defined_in)) &&
	       (!wanted->source || is_defined(&wanted->source->defined_in));
}

static void define_all(void *context)
{
	const struct call_definitions *wanted = context;
	if (define_function(wanted->spec) && (!wanted->caller || define_module(wanted->caller)) &&
	    wanted->source)
		define_source(wanted->source);
}

static bool define_call(struct arg_spec *spec, struct module *caller, struct source *source)
{
	struct call_definitions wanted = {spec, caller, source};
	if (!are_defined(&wanted) && !trace_file_has_stopped())
		critical_run(define_all, &wanted);
	return are_defined(&wanted);
}

struct site *records_prepare_site(struct thread *self, struct arg_spec *spec,
				  uintptr_t return_address, struct source *source)
{
	if (trace_file_has_stopped() && !self->chunk.base)
		return NULL;
	struct module *caller = module_containing(return_address);
	if (!define_call(spec, caller, source))
		return NULL;
	/* A call must come after its definitions in the file, so that a trace which is cut short
	 * can still be read. So a chunk that precedes the latest definitions takes no new site. */
	bool fits = records_have_room(self) && self->site_count < TRACE_MAX_SITES &&
		    self->arena_used + MAX_SITE_WORDS <= SITE_ARENA_WORDS &&
		    (self->summary || self->chunk.offset > definitions_offset());
	if (!fits && !records_start_chunk(self))
		return NULL;
	struct site *site = site_at(self, *site_entry(self, spec, return_address, source));
	return site ? site : records_add_site(self, spec, return_address, source, caller);
}
