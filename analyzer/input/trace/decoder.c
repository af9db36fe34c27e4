#include "input/trace/decoder.h"

#include "common/base/allocate.h"
#include "common/format/trace_numbers.h"
#include "input/trace/call_stack.h"
#include "input/trace/chunks.h"
#include "input/trace/counters.h"
#include "input/trace/definitions.h"
#include "input/trace/device.h"
#include "input/trace/stacks.h"
#include "input/trace/totals.h"

#include <stdlib.h>

/* Code that runs for every record is inlined into each loop over the records. */
#define HOT inline __attribute__((always_inline))

#define LONGEST_TIMED_TAG ((ptrdiff_t)3) /* a tag and a two-byte time */

struct decoder {
	struct trace *trace;
	const struct trace_stream *stream;
	size_t next_chunk;
	size_t end_chunk;
	struct chunk_buffer buffer;
	struct byte_reader in;
	uint64_t ticks;
	uint64_t previous_chunk_ticks; /* at the last record before this chunk */
	struct call_stack calls;
	/* Each chunk starts by listing the calls that are still open, outermost first. This is the
	 * outermost call from earlier chunks that the current one has not listed yet, or NULL. At
	 * the first record that does not list it, it and its callees have ended. */
	struct frame *unconfirmed;
	bool has_lost_records;
	uint64_t last_correlation;
	bool is_in_double_buffer;
	bool has_given_totals;
	bool has_double_buffer;
	call_sink *sink; /* NULL if the calls are asked for one by one */
	void *context;
	const struct source_line *next_source; /* of the site whose record comes next */
	uint32_t site_count;
	size_t allocated_site_count;
	struct site **sites;
};

struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream)
{
	struct decoder *decoder = allocate(sizeof *decoder);
	decoder->trace = trace;
	decoder->stream = stream;
	decoder->end_chunk = END_OF_STREAM;
	decoder->has_double_buffer = stream->double_buffer;
	call_stack_start(&decoder->calls, trace, &stream->thread);
	return decoder;
}

void decoder_close(struct decoder *decoder)
{
	struct trace *trace = decoder->trace;
	uint64_t ticks = decoder->ticks > trace->header.exit_ticks ? decoder->ticks
								   : trace->header.exit_ticks;
	if (trace_ns(trace, ticks) > trace->process.end_ns)
		trace->process.end_ns = trace_ns(trace, ticks);
	for (size_t i = 0; i < decoder->allocated_site_count; i++)
		free(decoder->sites[i]);
	free(decoder->sites);
	call_stack_free(&decoder->calls);
	free(decoder->buffer.bytes);
	free(decoder);
}

static void forget_sites(struct decoder *decoder)
{
	struct call_stack *calls = &decoder->calls;
	for (struct frame *frame = calls->top; frame != &calls->floor; frame = frame->below)
		site_recall_inputs(frame->site);
	decoder->site_count = 0;
	decoder->next_source = NULL;
	decoder->unconfirmed = calls->depth ? calls->floor.above : NULL;
}

static bool read_next_chunk(struct decoder *decoder)
{
	const struct trace_stream *stream = decoder->stream;
	decoder->previous_chunk_ticks = decoder->ticks;
	while (decoder->next_chunk < stream->calls.chunk_count) {
		const struct chunk_place *place = &stream->calls.chunks[decoder->next_chunk];
		uint32_t first = decoder->trace->header.flags & TRACE_EXCERPT ? place->sequence : 0;
		if (place->sequence != (decoder->next_chunk++ ? place[-1].sequence + 1 : first)) {
			decoder->has_lost_records = true;
			if (!decoder->trace->damaged_at)
				trace_note_damage(decoder->trace, place->offset);
		}
		struct trace_chunk header;
		if (trace_read_chunk(decoder->trace, place, &decoder->buffer, &header,
				     &decoder->in)) {
			if (header.base_ticks > decoder->ticks)
				decoder->ticks = header.base_ticks;
			forget_sites(decoder);
			return true;
		}
		decoder->has_lost_records = true;
	}
	decoder->in = (struct byte_reader){0};
	return false;
}

static bool is_before_summary(const struct decoder *decoder)
{
	const struct trace_stream *stream = decoder->stream;
	return (stream->double_buffer || stream->totals.chunk_count > 0) &&
	       !decoder->is_in_double_buffer;
}

static void give_totals(struct decoder *decoder)
{
	decoder->has_given_totals = true;
	decoder->has_double_buffer =
		trace_read_totals(decoder->trace, decoder->stream, decoder->sink, decoder->context);
}

/* The double buffer lists the open calls again, so the caller has already ended those from the
 * earlier chunks. */
static void enter_double_buffer(struct decoder *decoder)
{
	struct trace_buffer_half half;
	decoder->is_in_double_buffer = true;
	decoder->has_lost_records =
		!trace_read_double_buffer(decoder->trace, decoder->stream->double_buffer,
					  &decoder->buffer, &half, &decoder->in);
	if (!decoder->has_lost_records)
		decoder->ticks = half.base_ticks;
	if (decoder->stream->is_shared)
		call_stack_start(&decoder->calls, decoder->trace,
				 &decoder->stream->double_buffer_thread);
	forget_sites(decoder);
}

/* A record that is cut off with the file, or is still being written, is not damage. */
static void abandon_chunk(struct decoder *decoder)
{
	struct trace *trace = decoder->trace;
	const struct chunk_place *place =
		decoder->is_in_double_buffer
			? decoder->stream->double_buffer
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
	if (decoder->site_count == decoder->allocated_site_count)
		APPEND(decoder->sites, decoder->allocated_site_count,
		       allocate(sizeof(struct site)));
	struct site *site = decoder->sites[decoder->site_count];
	if (!site_define(site, decoder->trace, id, module, offset, input_words, output_words))
		return false;
	site->source = decoder->next_source;
	decoder->next_source = NULL;
	decoder->site_count++;
	memset(site->inputs, 0, input_words * sizeof *site->inputs);
	memset(site->outputs, 0, output_words * sizeof *site->outputs);
	return true;
}

static inline bool read_inputs(struct decoder *decoder, struct site *site)
{
	if (site->borrower)
		site_recall_inputs(site);
	if (!changes_get(&decoder->in, site->inputs, site->routine->input_words))
		return false;
	site_inputs_changed(site);
	return true;
}

static inline uint64_t ns_between(uint64_t start_ns, uint64_t end_ns)
{
	return end_ns > start_ns ? end_ns - start_ns : 0;
}

static inline struct frame *pop(struct decoder *decoder, enum ending ending, uint64_t end_ticks)
{
	struct call_stack *calls = &decoder->calls;
	return call_stack_pop(
		calls, ending,
		ns_between(calls->top->call.start_ns, trace_ns(decoder->trace, end_ticks)));
}

/* For a call that has no record of its end. */
static struct frame *drop(struct decoder *decoder, enum ending ending, uint64_t end_ticks)
{
	if (decoder->unconfirmed == decoder->calls.top)
		decoder->unconfirmed = NULL;
	return pop(decoder, ending, end_ticks);
}

static HOT struct frame *read_enter(struct decoder *decoder, uint64_t code)
{
	uint64_t slot = code >> 1;
	uint64_t elapsed = short_varint_get(&decoder->in);
	decoder->has_lost_records = false;
	if (slot >= decoder->site_count || decoder->calls.depth == TRACE_MAX_DEPTH ||
	    decoder->in.overrun)
		return NULL;
	struct site *site = decoder->sites[slot];
	if ((code & 1) && !read_inputs(decoder, site))
		return NULL;
	decoder->ticks += elapsed;
	return call_stack_push(&decoder->calls, site, decoder->ticks);
}

static HOT struct frame *read_end(struct decoder *decoder, enum trace_tag tag)
{
	uint64_t elapsed = short_varint_get(&decoder->in);
	if (decoder->calls.depth == 0 || decoder->in.overrun)
		return NULL;
	struct frame *frame = decoder->calls.top;
	uint64_t *outputs = frame->site->outputs;
	if (tag == TRACE_LEAVE_CHANGED &&
	    !changes_get(&decoder->in, outputs, frame->routine->output_words))
		return NULL;
	decoder->ticks += elapsed;
	if (tag != TRACE_UNWIND)
		frame_set_outputs(frame, decoder->trace, outputs);
	return pop(decoder, tag == TRACE_UNWIND ? ENDED_BY_UNWINDING : ENDED_BY_RETURN,
		   decoder->ticks);
}

/* Says whether the next record shows that the `unconfirmed` call has ended. A truncated record
 * shows nothing. */
static bool drops_next_frame(const struct decoder *decoder)
{
	struct byte_reader in = decoder->in;
	const struct frame *frame = decoder->unconfirmed;
	uint8_t tag = *in.next++;
	if (tag == TRACE_SITE || (tag >= TRACE_FIRST_EXTENSION && tag < TRACE_FIRST_SHORT_ENTER))
		return false;
	if (tag != TRACE_IN_FLIGHT)
		return true;
	uint64_t slot = varint_get(&in);
	uint64_t age = varint_get(&in);
	return !in.overrun &&
	       (slot >= decoder->site_count || decoder->sites[slot]->routine != frame->routine ||
		decoder->ticks - age != frame->start_ticks);
}

static void note_missing_device_time(struct call_stack *calls)
{
	for (struct frame *frame = calls->top; frame != &calls->floor; frame = frame->below) {
		frame_mark_unusual(frame);
		frame->call.lacks_device_time = true;
	}
}

/* Gives false for a bad record. Sets `entered` only for a call whose entry record was lost. */
static bool read_in_flight(struct decoder *decoder, struct frame **entered)
{
	uint64_t slot = varint_get(&decoder->in);
	uint64_t age = varint_get(&decoder->in);
	struct frame *known = decoder->unconfirmed;
	if (slot >= decoder->site_count || age > decoder->ticks ||
	    (!known && decoder->calls.depth == TRACE_MAX_DEPTH) ||
	    !read_inputs(decoder, decoder->sites[slot]))
		return false;
	if (known) {
		known->site = decoder->sites[slot];
		decoder->unconfirmed = known == decoder->calls.top ? NULL : known->above;
	} else {
		*entered = call_stack_push(&decoder->calls, decoder->sites[slot],
					   decoder->ticks - age);
		note_missing_device_time(&decoder->calls);
	}
	return true;
}

static void add_launch(struct call_stack *calls, uint64_t correlation, bool is_sure)
{
	struct frame *frame = calls->top;
	uint64_t ns = trace_device_ns(calls->trace, correlation);
	frame->call.device_ns += ns;
	frame = frame->forwarder ? frame->forwarder : frame;
	frame_mark_unusual(frame);
	frame->call.sure_launches += is_sure;
	calls->trace->process.sure_launches += is_sure;
	if (is_sure && ns == 0) {
		calls->trace->process.untimed_launches++;
		frame->call.untimed_launches++;
		note_missing_device_time(calls);
	}
	APPEND(frame->launches, frame->call.launch_count, (uint32_t)correlation);
	frame->call.launches = frame->launches;
}

/* Driver calls inside one runtime call share its correlation id, so their device work is counted
 * only once. */
static bool read_extension(struct decoder *decoder, uint8_t tag)
{
	struct byte_reader payload = bytes_get(&decoder->in);
	if ((tag == TRACE_LAUNCH || tag == TRACE_POSSIBLE_LAUNCH) && decoder->calls.depth > 0) {
		uint64_t correlation = varint_get(&payload);
		if (correlation != decoder->last_correlation)
			add_launch(&decoder->calls, correlation, tag == TRACE_LAUNCH);
		decoder->last_correlation = correlation;
	} else if (tag == TRACE_GAP) {
		decoder->has_lost_records = true;
	} else if (tag == TRACE_SOURCE) {
		decoder->next_source =
			trace_defined(decoder->trace, TRACE_DEFINE_SOURCE, varint_get(&payload));
	} else if (tag == TRACE_STACK) {
		decoder->calls.next_stack = trace_stack(decoder->trace, varint_get(&payload));
	} else if (decoder->calls.depth > 0) {
		frame_add_note(decoder->calls.top, decoder->trace, tag, &payload);
	}
	return !decoder->in.overrun;
}

/* Ends a call that was open when the trace became a summary. It is counted in the totals or the
 * double buffer, and appears here only as the caller of its earlier callees. */
static struct frame *end_at_summary(struct decoder *decoder)
{
	struct frame *frame = drop(decoder, ENDED_UNKNOWN, decoder->sink ? 0 : decoder->ticks);
	frame_mark_unusual(frame);
	frame->call.count = 0;
	if (decoder->sink)
		frame->call.nan.state = NAN_NONE;
	return frame;
}

static struct frame *end_at_last_record(struct decoder *decoder)
{
	const struct trace *trace = decoder->trace;
	if (decoder->has_lost_records || trace->process.incomplete)
		return drop(decoder, ENDED_UNKNOWN, decoder->ticks);
	uint64_t end_ticks =
		trace->header.exit_ticks ? trace->header.exit_ticks : trace->header.last_ticks;
	return drop(decoder, trace->process.outlived_span ? ENDED_UNKNOWN : ENDED_UNFINISHED,
		    end_ticks > decoder->ticks ? end_ticks : decoder->ticks);
}

/* This function and the next each advance by one step. If a call began or ended, they set `frame`
 * and say which. */
static HOT enum call_event read_record(struct decoder *decoder, struct frame **frame)
{
	struct byte_reader *in = &decoder->in;
	if (decoder->unconfirmed && drops_next_frame(decoder)) {
		*frame = decoder->has_lost_records
				 ? drop(decoder, ENDED_UNKNOWN, decoder->previous_chunk_ticks)
				 : drop(decoder, ENDED_BY_UNWINDING, decoder->ticks);
		return CALL_ENDED;
	}
	uint8_t tag = *in->next++;
	enum call_event event = CALL_ENTERED;
	bool sound;
	if (tag <= TRACE_UNWIND) {
		*frame = read_end(decoder, tag);
		sound = *frame != NULL;
		event = CALL_ENDED;
	} else if (tag >= TRACE_FIRST_SHORT_ENTER || tag == TRACE_ENTER) {
		*frame = read_enter(decoder, tag == TRACE_ENTER
						     ? short_varint_get(in)
						     : tag - TRACE_FIRST_SHORT_ENTER + 0U);
		sound = *frame != NULL;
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

static enum call_event pass_end_of_records(struct decoder *decoder, struct frame **frame)
{
	if (decoder->next_chunk == decoder->end_chunk)
		return NO_MORE_CALLS;
	if (read_next_chunk(decoder))
		return CALL_ENDED;
	if (decoder->calls.depth > 0)
		*frame = is_before_summary(decoder) ? end_at_summary(decoder)
						    : end_at_last_record(decoder);
	else if (decoder->sink && !decoder->has_given_totals)
		give_totals(decoder);
	else if (decoder->has_double_buffer && !decoder->is_in_double_buffer)
		enter_double_buffer(decoder);
	else
		return NO_MORE_CALLS;
	return CALL_ENDED;
}

static HOT enum call_event next_event(struct decoder *decoder, struct frame **visible)
{
	for (;;) {
		struct frame *frame = NULL;
		enum call_event event =
			decoder->in.next < decoder->in.end && *decoder->in.next != TRACE_END
				? read_record(decoder, &frame)
				: pass_end_of_records(decoder, &frame);
		if (event == NO_MORE_CALLS || (frame && frame_is_visible(frame))) {
			*visible = frame;
			return event;
		}
	}
}

enum call_event decoder_next(struct decoder *decoder, struct call **call)
{
	struct frame *frame;
	enum call_event event = next_event(decoder, &frame);
	*call = frame ? &frame->call : NULL;
	return event;
}

/* Says whether a run of repeats may follow the call that has just ended: it was short, successful
 * and had no callees, and the next record enters the same site. */
static inline bool may_be_repeated(const struct decoder *decoder, const struct frame *frame,
				   enum summing summing)
{
	const struct byte_reader *in = &decoder->in;
	const struct call *call = &frame->call;
	if (in->next == in->end || (summing == SUM_EQUAL_CALLS && (*in->next & 1)))
		return false;
	uint64_t slot = (*in->next - (uint64_t)TRACE_FIRST_SHORT_ENTER) >> 1;
	return slot < decoder->site_count && decoder->sites[slot] == frame->site &&
	       frame->below->ready && call->inputs == frame->site->inputs &&
	       !decoder->calls.next_stack && call->ending == ENDED_BY_RETURN &&
	       call->nested_ns == 0 && call->device_ns == 0 && call->elapsed_ns < REPEAT_LIMIT_NS &&
	       !call_failed(call);
}

/* Reads one entry and its return, each with a time of at most two bytes. If it fails midway,
 * changes to the site's words need not be undone: the general path reads the same records and makes
 * the same changes. */
static HOT bool read_repeat(struct byte_reader *in, uint8_t entry, struct site *site_if_varying,
			    uint64_t *gap, uint64_t *length)
{
	struct site *site = site_if_varying;
	if (in->end - in->next < 2 * LONGEST_TIMED_TAG)
		return false;
	uint8_t tag = *in->next++;
	if ((site ? tag & ~1 : tag) != entry || !two_byte_varint_get(&in->next, gap))
		return false;
	if (tag != entry && !(changes_get(in, site->inputs, site->routine->input_words) &&
			      in->end - in->next >= LONGEST_TIMED_TAG))
		return false;
	tag = *in->next++;
	if (tag == TRACE_LEAVE_SAME)
		return two_byte_varint_get(&in->next, length);
	return site && tag == TRACE_LEAVE_CHANGED && two_byte_varint_get(&in->next, length) &&
	       changes_get(in, site->outputs, site->routine->output_words);
}

static HOT void give_repeats(struct decoder *decoder, const struct call *first,
			     struct site *site_if_varying)
{
	const struct trace *trace = decoder->trace;
	const uint8_t *next = decoder->in.next;
	const uint8_t entry = *next & ~1;
	struct call_totals totals = {.min_ns = UINT64_MAX};
	uint64_t count = 0;
	uint64_t total_ns = 0;
	uint64_t ticks = decoder->ticks;
	uint64_t first_start_ns = 0;
	uint64_t gap;
	uint64_t length;
	for (struct byte_reader in = decoder->in;
	     read_repeat(&in, entry, site_if_varying, &gap, &length); next = in.next) {
		uint64_t start_ns = trace_ns(trace, ticks + gap);
		uint64_t ns = ns_between(start_ns, trace_ns(trace, ticks + gap + length));
		if (ns >= REPEAT_LIMIT_NS)
			break;
		first_start_ns = count++ ? first_start_ns : start_ns;
		total_ns += ns;
		totals.min_ns = ns < totals.min_ns ? ns : totals.min_ns;
		totals.max_ns = ns > totals.max_ns ? ns : totals.max_ns;
		totals.last_start_ns = start_ns;
		ticks += gap + length;
	}
	if (count == 0)
		return;
	decoder->in.next = next;
	decoder->ticks = ticks;
	decoder->has_lost_records = false;
	struct call repeats = *first;
	repeats.count = count;
	repeats.has_counted_calls = false;
	repeats.totals = &totals;
	repeats.start_ns = first_start_ns;
	repeats.elapsed_ns = total_ns;
	if (repeats.caller)
		repeats.caller->nested_ns += repeats.elapsed_ns;
	decoder->sink(decoder->context, &repeats);
}

/* The inputs decide whether a call is a workspace query. So for a function that has queries, only
 * calls with equal inputs are summed. */
static __attribute__((noinline, flatten)) void
sum_repeats(struct decoder *decoder, struct frame *frame, enum summing summing)
{
	if (summing == SUM_CALLS_OF_A_SITE && !frame->site->can_be_query)
		give_repeats(decoder, &frame->call, frame->site);
	else
		give_repeats(decoder, &frame->call, NULL);
}

static __attribute__((noinline)) void give_calls(struct decoder *decoder, enum summing summing)
{
	struct frame *frame;
	for (enum call_event event; (event = next_event(decoder, &frame)) != NO_MORE_CALLS;) {
		if (event != CALL_ENDED)
			continue;
		decoder->sink(decoder->context, &frame->call);
		if (summing != SUM_NOTHING && may_be_repeated(decoder, frame, summing))
			sum_repeats(decoder, frame, summing);
	}
}

void decode_stream(struct trace *trace, const struct trace_stream *stream, enum summing summing,
		   call_sink *sink, void *context)
{
	if (stream == trace->threads)
		trace->process.sure_launches = trace->process.untimed_launches = 0;
	struct stream_range all = {stream, .end_chunk = END_OF_STREAM};
	decode_range(trace, &all, summing, sink, context);
}

/* Reads the next chunk up to the first call that starts in it. By then the chunk has listed the
 * open calls, so a decoder that starts there knows as much as one that read the earlier chunks. */
static bool read_to_first_entry(struct decoder *decoder, uint64_t *state)
{
	if (!read_next_chunk(decoder))
		return false;
	const struct byte_reader *in = &decoder->in;
	while (in->next < in->end && *in->next != TRACE_END) {
		if (!decoder->unconfirmed &&
		    (*in->next >= TRACE_FIRST_SHORT_ENTER || *in->next == TRACE_ENTER)) {
			*state = hash_word(call_stack_hash(&decoder->calls), decoder->ticks);
			return true;
		}
		struct frame *frame = NULL;
		if (read_record(decoder, &frame) == CALL_ENDED && frame && frame_is_visible(frame))
			decoder->sink(decoder->context, &frame->call);
	}
	return false;
}

static void ignore_call(void *context, struct call *call)
{
	(void)context;
	(void)call;
}

bool decode_range(struct trace *trace, struct stream_range *range, enum summing summing,
		  call_sink *sink, void *context)
{
	struct decoder *decoder = decoder_open(trace, range->stream);
	struct call_stack *calls = &decoder->calls;
	decoder->next_chunk = range->first_chunk;
	decoder->end_chunk = range->end_chunk;
	decoder->sink = ignore_call;
	bool is_whole =
		range->first_chunk == 0 || read_to_first_entry(decoder, &range->start_state);
	for (struct frame *frame = calls->top; frame != &calls->floor; frame = frame->below)
		frame->call.nested_ns = 0;
	struct counters *counters = range->stream->counters.chunk_count > 0
					    ? counters_read(trace, range->stream, sink, context)
					    : NULL;
	decoder->sink = counters ? counters_pass_call : sink;
	decoder->context = counters ? counters : context;
	if (is_whole)
		give_calls(decoder, summing);
	if (counters)
		counters_finish(counters);
	if (is_whole && range->end_chunk != END_OF_STREAM) {
		is_whole = read_to_first_entry(decoder, &range->end_state);
		call_stack_give_open_calls(calls, sink, context);
	}
	decoder_close(decoder);
	return is_whole;
}
