#include "input/trace_decoder.h"

#include "input/call_stack.h"
#include "input/trace_device.h"
#include "input/trace_stacks.h"
#include "input/trace_totals.h"

#include <stdlib.h>

struct decoder {
	struct trace *trace;
	const struct trace_stream *stream;
	size_t next_chunk;
	struct chunk_buffer buffer;
	struct byte_reader in;
	uint64_t ticks;
	uint64_t previous_chunk_ticks; /* at the last record before this chunk */
	struct call_stack calls;
	/* The frames that this chunk has accounted for. Any above them are left from earlier
	 * chunks, and end at the first record that does not restate one. */
	uint32_t confirmed;
	bool has_lost_records;
	uint64_t last_correlation;
	bool is_in_window;
	bool has_given_totals;
	call_sink *totals_sink;
	void *context;
	uint32_t site_count;
	struct site *sites[TRACE_MAX_SITES];
};

struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream,
			     call_sink *totals_sink, void *context)
{
	struct decoder *decoder = allocate(sizeof *decoder);
	decoder->trace = trace;
	decoder->stream = stream;
	decoder->calls.trace = trace;
	decoder->calls.thread = &stream->thread;
	decoder->totals_sink = totals_sink;
	decoder->context = context;
	return decoder;
}

void decoder_close(struct decoder *decoder)
{
	struct trace *trace = decoder->trace;
	uint64_t ticks = decoder->ticks > trace->header.exit_ticks ? decoder->ticks
								   : trace->header.exit_ticks;
	if (trace_ns(trace, ticks) > trace->process.end_ns)
		trace->process.end_ns = trace_ns(trace, ticks);
	for (size_t i = 0; i < TRACE_MAX_SITES; i++)
		free(decoder->sites[i]);
	call_stack_free(&decoder->calls);
	free(decoder->buffer.bytes);
	free(decoder);
}

static bool read_next_chunk(struct decoder *decoder)
{
	const struct trace_stream *stream = decoder->stream;
	decoder->previous_chunk_ticks = decoder->ticks;
	while (decoder->next_chunk < stream->calls.chunk_count) {
		const struct chunk_place *place = &stream->calls.chunks[decoder->next_chunk];
		if (place->sequence != (decoder->next_chunk++ ? place[-1].sequence + 1 : 0)) {
			decoder->has_lost_records = true;
			if (!decoder->trace->damaged_at)
				trace_note_damage(decoder->trace, place->offset);
		}
		struct trace_chunk header;
		if (trace_read_chunk(decoder->trace, place, &decoder->buffer, &header,
				     &decoder->in)) {
			if (header.base_ticks > decoder->ticks)
				decoder->ticks = header.base_ticks;
			decoder->site_count = 0;
			decoder->confirmed = 0;
			return true;
		}
		decoder->has_lost_records = true;
	}
	decoder->in = (struct byte_reader){0};
	return false;
}

static bool is_before_window(const struct decoder *decoder)
{
	return decoder->stream->window && !decoder->is_in_window;
}

static void give_totals(struct decoder *decoder)
{
	decoder->has_given_totals = true;
	trace_read_totals(decoder->trace, decoder->stream, decoder->totals_sink, decoder->context);
}

/* It restates the calls in flight, so none is left open from before. */
static void enter_window(struct decoder *decoder)
{
	struct trace_window_half half;
	decoder->is_in_window = true;
	decoder->has_lost_records = !trace_read_window(decoder->trace, decoder->stream->window,
						       &decoder->buffer, &half, &decoder->in);
	if (!decoder->has_lost_records)
		decoder->ticks = half.base_ticks;
	if (decoder->stream->is_shared)
		decoder->calls.thread = &decoder->stream->window_thread;
	decoder->site_count = 0;
}

/* A record that is cut off with the file, or is still being written, is not damage. */
static void abandon_chunk(struct decoder *decoder)
{
	struct trace *trace = decoder->trace;
	const struct chunk_place *place =
		decoder->is_in_window ? decoder->stream->window
				      : &decoder->stream->calls.chunks[decoder->next_chunk - 1];
	if (place->offset + place->size <= trace->size && trace->process.fate != PROCESS_RUNNING)
		trace_note_damage(trace, place->offset);
	decoder->in = (struct byte_reader){0};
	decoder->has_lost_records = true;
}

static bool read_site(struct decoder *decoder)
{
	struct byte_reader *in = &decoder->in;
	uint64_t id = varint_get(in);
	uint64_t module = varint_get(in);
	uint64_t offset = varint_get(in);
	uint64_t input_words = varint_get(in);
	uint64_t output_words = varint_get(in);
	if (in->overrun || decoder->site_count == TRACE_MAX_SITES)
		return false;
	struct site **site = &decoder->sites[decoder->site_count];
	*site = *site ? *site : allocate(sizeof **site);
	if (!site_define(*site, decoder->trace, id, module, offset, input_words, output_words))
		return false;
	decoder->site_count++;
	memset((*site)->inputs, 0, input_words * sizeof(uint64_t));
	memset((*site)->outputs, 0, output_words * sizeof(uint64_t));
	return true;
}

static bool read_inputs(struct decoder *decoder, struct site *site)
{
	if (!changes_get(&decoder->in, site->inputs, site->function->routine->input_words))
		return false;
	site_inputs_changed(site);
	return true;
}

static inline struct frame *push(struct decoder *decoder, uint32_t slot, uint64_t start_ticks)
{
	struct frame *frame = call_stack_push(&decoder->calls, decoder->sites[slot], start_ticks);
	frame->slot = slot;
	decoder->confirmed = decoder->calls.depth;
	return frame;
}

static inline struct frame *pop(struct decoder *decoder, enum ending ending, uint64_t end_ticks)
{
	struct call_stack *calls = &decoder->calls;
	uint64_t start_ns = calls->frames[calls->depth - 1]->call.start_ns;
	uint64_t end_ns = trace_ns(decoder->trace, end_ticks);
	if (decoder->confirmed >= calls->depth)
		decoder->confirmed = calls->depth - 1;
	return call_stack_pop(calls, ending, end_ns > start_ns ? end_ns - start_ns : 0);
}

static inline struct frame *read_enter(struct decoder *decoder, uint64_t code)
{
	uint64_t slot = code >> 1;
	uint64_t elapsed = varint_get(&decoder->in);
	if (slot >= decoder->site_count || decoder->calls.depth == TRACE_MAX_DEPTH ||
	    decoder->in.overrun || ((code & 1) && !read_inputs(decoder, decoder->sites[slot])))
		return NULL;
	decoder->ticks += elapsed;
	return push(decoder, (uint32_t)slot, decoder->ticks);
}

static inline struct frame *read_end(struct decoder *decoder, enum trace_tag tag)
{
	uint64_t elapsed = varint_get(&decoder->in);
	if (decoder->calls.depth == 0 || decoder->in.overrun)
		return NULL;
	struct frame *frame = decoder->calls.frames[decoder->calls.depth - 1];
	struct site *site = decoder->sites[frame->slot];
	unsigned words = frame->routine->output_words;
	if (tag == TRACE_LEAVE_CHANGED && !changes_get(&decoder->in, site->outputs, words))
		return NULL;
	decoder->ticks += elapsed;
	if (tag == TRACE_UNWIND)
		return pop(decoder, ENDED_BY_UNWINDING, decoder->ticks);
	frame_set_outputs(frame, decoder->trace, site->outputs);
	return pop(decoder, ENDED_BY_RETURN, decoder->ticks);
}

/* Says whether the next record shows that the lowest call still to be confirmed is over. One that
 * is cut off shows nothing. */
static bool drops_next_frame(const struct decoder *decoder)
{
	struct byte_reader in = decoder->in;
	const struct frame *frame = decoder->calls.frames[decoder->confirmed];
	uint8_t tag = *in.next++;
	if (tag == TRACE_SITE || (tag >= TRACE_FIRST_EXTENSION && tag < TRACE_FIRST_SHORT_ENTER))
		return false;
	if (tag != TRACE_IN_FLIGHT)
		return true;
	uint64_t slot = varint_get(&in);
	uint64_t age = varint_get(&in);
	return !in.overrun && (slot >= decoder->site_count ||
			       decoder->sites[slot]->function->routine != frame->routine ||
			       decoder->ticks - age != frame->start_ticks);
}

/* Gives false for a bad record, and a frame only if the call began in a chunk that is lost. */
static bool read_in_flight(struct decoder *decoder, struct frame **entered)
{
	uint64_t slot = varint_get(&decoder->in);
	uint64_t age = varint_get(&decoder->in);
	if (slot >= decoder->site_count || age > decoder->ticks ||
	    decoder->confirmed == TRACE_MAX_DEPTH || !read_inputs(decoder, decoder->sites[slot]))
		return false;
	if (decoder->confirmed < decoder->calls.depth)
		decoder->calls.frames[decoder->confirmed++]->slot = (uint32_t)slot;
	else
		*entered = push(decoder, (uint32_t)slot, decoder->ticks - age);
	return true;
}

static void add_launch(const struct trace *trace, struct frame *frame, uint64_t correlation)
{
	frame->call.device_ns += trace_device_ns(trace, correlation);
	frame = frame->forwarder ? frame->forwarder : frame;
	APPEND(frame->launches, frame->call.launch_count, (uint32_t)correlation);
	frame->call.launches = frame->launches;
}

/* Driver calls within one runtime call share its number, and the work counts once. */
static bool read_extension(struct decoder *decoder, uint8_t tag)
{
	struct byte_reader payload = bytes_get(&decoder->in);
	if (tag == TRACE_LAUNCH && decoder->calls.depth > 0) {
		uint64_t correlation = varint_get(&payload);
		if (correlation != decoder->last_correlation)
			add_launch(decoder->trace, decoder->calls.frames[decoder->calls.depth - 1],
				   correlation);
		decoder->last_correlation = correlation;
	} else if (tag == TRACE_STACK) {
		decoder->calls.next_stack = trace_stack(decoder->trace, varint_get(&payload));
	} else if (decoder->calls.depth > 0) {
		frame_add_note(decoder->calls.frames[decoder->calls.depth - 1], decoder->trace, tag,
			       &payload);
	}
	return !decoder->in.overrun;
}

/* The call counts in the totals or in the window, and here only holds its earlier callees. */
static struct frame *end_at_summary(struct decoder *decoder)
{
	struct frame *frame =
		pop(decoder, ENDED_UNKNOWN, decoder->totals_sink ? 0 : decoder->ticks);
	frame->call.count = 0;
	if (decoder->totals_sink)
		frame->call.nan.state = NAN_NONE;
	return frame;
}

static struct frame *end_at_last_record(struct decoder *decoder)
{
	const struct trace *trace = decoder->trace;
	if (decoder->has_lost_records || trace->process.incomplete)
		return pop(decoder, ENDED_UNKNOWN, decoder->ticks);
	uint64_t exit_ticks = trace->header.exit_ticks;
	return pop(decoder, ENDED_UNFINISHED,
		   exit_ticks > decoder->ticks ? exit_ticks : decoder->ticks);
}

/* Reads up to one record. Sets `frame` if that is an event, and gives which. */
static inline enum call_event step(struct decoder *decoder, struct frame **frame)
{
	struct byte_reader *in = &decoder->in;
	uint8_t tag = *in->next;
	if (decoder->confirmed < decoder->calls.depth && drops_next_frame(decoder)) {
		*frame = decoder->has_lost_records
				 ? pop(decoder, ENDED_UNKNOWN, decoder->previous_chunk_ticks)
				 : pop(decoder, ENDED_BY_UNWINDING, decoder->ticks);
		return CALL_ENDED;
	}
	in->next++;
	enum call_event event = CALL_ENTERED;
	bool sound;
	if (tag >= TRACE_FIRST_SHORT_ENTER || tag == TRACE_ENTER) {
		uint64_t code =
			tag == TRACE_ENTER ? varint_get(in) : tag - TRACE_FIRST_SHORT_ENTER + 0U;
		*frame = read_enter(decoder, code);
		sound = *frame != NULL;
		decoder->has_lost_records = false;
	} else if (tag <= TRACE_UNWIND) {
		*frame = read_end(decoder, tag);
		sound = *frame != NULL;
		event = CALL_ENDED;
	} else if (tag == TRACE_SITE) {
		sound = read_site(decoder);
	} else if (tag == TRACE_IN_FLIGHT) {
		sound = read_in_flight(decoder, frame);
	} else {
		sound = read_extension(decoder, tag);
	}
	if (!sound)
		abandon_chunk(decoder);
	return event;
}

enum call_event decoder_next(struct decoder *decoder, struct call **call)
{
	for (;;) {
		struct frame *frame = NULL;
		enum call_event event = CALL_ENDED;
		if (decoder->in.next < decoder->in.end && *decoder->in.next != TRACE_END)
			event = step(decoder, &frame);
		else if (read_next_chunk(decoder))
			continue;
		else if (decoder->calls.depth > 0)
			frame = is_before_window(decoder) ? end_at_summary(decoder)
							  : end_at_last_record(decoder);
		else if (decoder->totals_sink && !decoder->has_given_totals)
			give_totals(decoder);
		else if (is_before_window(decoder))
			enter_window(decoder);
		else
			return NO_MORE_CALLS;
		if (frame && !frame->forwarder) {
			*call = &frame->call;
			return event;
		}
	}
}
