#include "record/summary/buffer_reader.h"

#include "common/format/trace_numbers.h"
#include "runtime/critical.h"
#include "writer/sources.h"

struct reading {
	struct buffer_reader *reader;
	struct totals *totals;
	struct byte_reader in;
	uint64_t ticks;
	/* In the thread's arena, where sites lie in the order of their records. */
	uint64_t *next_site;
	uint32_t site_count;
	uint32_t in_flight; /* when the buffer began */
	uint32_t restated;
	uint32_t stack; /* of the next entry */
	uint64_t missed_calls;
};

static uint64_t *calls_of_name(struct buffer_reader *reader, const struct arg_spec *spec)
{
	uint32_t name = spec->is_region ? UINT32_MAX : spec->function->name + 1;
	uint64_t i = hash_word(0, name) % NAME_SLOTS;
	while (reader->names[i].name && reader->names[i].name != name)
		i = (i + 1) % NAME_SLOTS;
	reader->names[i].name = name;
	return &reader->names[i].calls;
}

void buffer_reader_note_flush(struct buffer_reader *reader, uint64_t start, uint64_t end)
{
	reader->last_flush_ticks = end > start ? end - start : 0;
	reader->last_flush_end = end;
	reader->flush_ticks += reader->last_flush_ticks;
}

/* The time spent in flushes before `ticks`. A return that triggered the latest flush read the clock
 * before it, so that flush does not count. */
static uint64_t flush_ticks_before(const struct buffer_reader *reader, uint64_t ticks)
{
	return reader->flush_ticks -
	       (ticks < reader->last_flush_end ? reader->last_flush_ticks : 0);
}

static void read_site(struct reading *reading)
{
	struct site *site = (struct site *)reading->next_site;
	size_t words = (size_t)site->spec->input_words + site->spec->output_words;
	memset(site->words, 0, words * sizeof *site->words);
	reading->next_site = site->words + words;

	struct reader_site *noted = &reading->reader->sites[reading->site_count++];
	*noted = (struct reader_site){site,
				      .calls_of_name = calls_of_name(reading->reader, site->spec)};
	varint_get(&reading->in);
	noted->module = (uint32_t)varint_get(&reading->in);
	noted->offset = varint_get(&reading->in);
	varint_get(&reading->in);
	varint_get(&reading->in);
}

static void read_inputs(struct reading *reading, struct reader_site *noted)
{
	changes_get(&reading->in, noted->site->words, noted->site->spec->input_words);
	noted->place = NULL;
}

/* A library's error handler has been called. Give each open call an entry with its full arguments,
 * even if the limit on shapes had dropped them. */
static bool place_failing_calls(struct reading *reading)
{
	struct aggregate_entry *place = NULL;
	for (uint32_t i = 0; i < reading->reader->depth; i++) {
		struct open_call *frame = &reading->reader->frames[i];
		place = aggregate_place_failing(&reading->totals->aggregate, place, &frame->call);
		if (!place)
			return !trace_file_has_stopped();
		frame->place = place;
	}
	return true;
}

/* A new entry cannot be stored while the process is short of descriptors or memory. The call then
 * goes uncounted, and so do the calls inside it. */
static struct aggregate_entry *find_place(struct reading *reading, const struct open_call *frame)
{
	const struct open_call *below = frame > reading->reader->frames ? frame - 1 : NULL;
	if (below && !below->place)
		return NULL;
	return aggregate_place(&reading->totals->aggregate, below ? below->place : NULL,
			       &frame->call);
}

static bool enter(struct reading *reading, struct reader_site *noted, uint64_t start)
{
	struct buffer_reader *reader = reading->reader;
	const struct arg_spec *spec = noted->site->spec;
	const struct open_call *below = reader->depth ? &reader->frames[reader->depth - 1] : NULL;
	struct open_call *frame = &reader->frames[reader->depth++];
	frame->spec = spec;
	frame->site = noted;
	frame->timed = NULL;
	frame->began_before_summary = false;
	frame->earlier_flush_ticks = flush_ticks_before(reader, start);
	memcpy(frame->inputs, noted->site->words, spec->input_words * sizeof *frame->inputs);

	struct aggregate_call *call = &frame->call;
	call->rule = &spec->aggregate_rule;
	call->function = spec->id;
	call->module = noted->module;
	call->offset = noted->offset;
	call->source = noted->site->source ? noted->site->source->id : 0;
	call->start = start;
	call->ordinal = *noted->calls_of_name +=
		!spec->is_proxy && !(below && is_forwarding(below->spec, spec));
	call->stack = reading->stack;
	call->flags = 0;
	call->inputs = frame->inputs;
	call->notes_length = 0;
	reading->stack = 0;
	frame->place = NULL;
	if (spec->aggregate_rule.is_error_handler)
		return place_failing_calls(reading);

	struct aggregate_entry *caller = below ? below->place : NULL;
	if (!noted->place || noted->caller != caller || (below && !caller)) {
		noted->caller = caller;
		noted->place = find_place(reading, frame);
	}
	frame->place = noted->place;
	return frame->place || !trace_file_has_stopped();
}

static bool leave(struct reading *reading, uint32_t ending, const uint64_t *outputs)
{
	struct open_call *frame = &reading->reader->frames[--reading->reader->depth];
	frame->call.flags = ending;
	frame->call.outputs = outputs;
	struct aggregate_entry *entry =
		frame->place
			? aggregate_outcome(&reading->totals->aggregate, frame->place, &frame->call)
			: NULL;
	uint64_t ticks = reading->ticks - frame->call.start;
	uint64_t flushes =
		flush_ticks_before(reading->reader, reading->ticks) - frame->earlier_flush_ticks;
	if (entry)
		totals_add(reading->totals, entry, frame->call.start,
			   flushes < ticks ? ticks - flushes : 0);
	if (frame->timed)
		launch_handler->close_call(frame->timed, entry == frame->place ? entry : NULL);
	reading->missed_calls += !entry && is_call(frame->spec);
	return entry || !trace_file_has_stopped();
}

static bool read_enter(struct reading *reading, uint64_t code)
{
	struct reader_site *noted = &reading->reader->sites[code >> 1];
	reading->ticks += short_varint_get(&reading->in);
	if (code & 1)
		read_inputs(reading, noted);
	return enter(reading, noted, reading->ticks);
}

static bool read_end(struct reading *reading, enum trace_tag tag)
{
	const struct open_call *frame = &reading->reader->frames[reading->reader->depth - 1];
	uint64_t *outputs = frame->site->site->words + frame->spec->input_words;
	reading->ticks += short_varint_get(&reading->in);
	if (tag == TRACE_LEAVE_CHANGED)
		changes_get(&reading->in, outputs, frame->spec->output_words);
	return tag == TRACE_UNWIND ? leave(reading, TRACE_ENTRY_UNWOUND, NULL)
				   : leave(reading, 0, outputs);
}

/* Each buffer starts by repeating the open calls. They are already on the reader's stack, except in
 * a thread's first buffer. */
static bool read_in_flight(struct reading *reading)
{
	struct reader_site *noted = &reading->reader->sites[varint_get(&reading->in)];
	uint64_t age = varint_get(&reading->in);
	read_inputs(reading, noted);
	struct open_call *frame = &reading->reader->frames[reading->restated];
	if (reading->restated++ == reading->reader->depth) {
		bool entered = enter(reading, noted, reading->ticks - age);
		frame->began_before_summary = true;
		return entered;
	}
	frame->site = noted;
	frame->call.notes_length = 0;
	frame->place = frame->place ? frame->place : find_place(reading, frame);
	reading->stack = 0;
	return true;
}

/* Gives the innermost open call whose GFLOP/s can be worked out. That excludes one that began
 * before summary mode, whose earlier launches are not known here. */
static struct timed_call *call_to_time(struct buffer_reader *reader)
{
	struct timed_call *call = NULL;
	for (struct open_call *frame = reader->frames; frame < reader->frames + reader->depth;
	     frame++) {
		if (!frame->timed && !frame->began_before_summary && is_call(frame->spec))
			frame->timed = launch_handler->open_call(frame->spec, call);
		call = frame->timed ? frame->timed : call;
	}
	return call;
}

static void read_extension(struct reading *reading, enum trace_tag tag)
{
	const uint8_t *record = reading->in.next - 1;
	struct byte_reader payload = bytes_get(&reading->in);
	size_t size = (size_t)(reading->in.next - record);
	if (tag == TRACE_STACK) {
		reading->stack = (uint32_t)varint_get(&payload);
		return;
	}
	if (reading->reader->depth == 0 || tag == TRACE_SOURCE || tag == TRACE_COUNTED_INSIDE ||
	    tag == TRACE_START_ESTIMATED)
		return;
	/* Among the repeated open calls at the start of a buffer, a note belongs to the one just
	 * read. */
	bool is_restated = reading->restated < reading->in_flight;
	struct open_call *frame =
		&reading->reader
			 ->frames[(is_restated ? reading->restated : reading->reader->depth) - 1];
	if (tag == TRACE_LAUNCH || tag == TRACE_POSSIBLE_LAUNCH) {
		if (frame->place && launch_handler)
			launch_handler->add_launch((uint32_t)varint_get(&payload),
						   tag == TRACE_LAUNCH, frame->place,
						   call_to_time(reading->reader));
	} else if (frame->call.notes_length + size <= sizeof frame->call.notes) {
		memcpy(frame->call.notes + frame->call.notes_length, record, size);
		frame->call.notes_length += size;
	}
}

static bool read_record(struct reading *reading)
{
	uint8_t tag = *reading->in.next++;
	if (tag >= TRACE_FIRST_SHORT_ENTER)
		return read_enter(reading, tag - TRACE_FIRST_SHORT_ENTER);
	if (tag <= TRACE_UNWIND)
		return read_end(reading, tag);
	if (tag == TRACE_ENTER)
		return read_enter(reading, varint_get(&reading->in));
	if (tag == TRACE_IN_FLIGHT)
		return read_in_flight(reading);
	if (tag == TRACE_SITE)
		read_site(reading);
	else
		read_extension(reading, tag);
	return true;
}

bool aggregate_buffer(struct buffer_reader *reader, struct totals *totals, struct thread *self,
		      const struct trace_buffer_half *half, size_t size)
{
	struct reading reading = {
		.reader = reader,
		.totals = totals,
		.in = {(const uint8_t *)(half + 1), (const uint8_t *)half + size, false},
		.ticks = half->base_ticks,
		.in_flight = reader->depth,
		.next_site = &self->site_arena[FIRST_SITE_POSITION],
	};
	bool going = true;
	while (going && reading.in.next < reading.in.end && *reading.in.next != TRACE_END)
		going = read_record(&reading);
	while (going && reader->depth > self->depth)
		going = leave(&reading, TRACE_ENTRY_UNWOUND, NULL);
	if (reading.missed_calls > 0) {
		critical_enter();
		trace_file_note_missed(reading.missed_calls);
		critical_leave();
	}
	return going;
}

void buffer_reader_drop_open_calls(struct buffer_reader *reader)
{
	for (; reader->depth > 0; reader->depth--)
		if (reader->frames[reader->depth - 1].timed)
			launch_handler->close_call(reader->frames[reader->depth - 1].timed, NULL);
}
