#include "input/trace_decoder.h"

#include "common/allocate.h"
#include "input/trace_definitions.h"
#include "input/trace_device.h"
#include "input/trace_nan.h"
#include "input/trace_operands.h"
#include "input/trace_stacks.h"

#include <stdlib.h>

struct site {
	const struct function *function;
	const struct object_file *object;
	uint64_t offset;
	bool is_query; /* with the inputs as they are now */
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct frame {
	struct call call;
	struct frame *forwarder; /* the visible call that this one is part of, if it is folded */
	const struct routine *routine;
	uint64_t start_ticks;
	uint32_t slot;
	bool has_served_outputs;
	uint32_t *launches;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct decoder {
	struct trace *trace;
	const struct trace_stream *stream;
	size_t next_chunk;
	struct chunk_buffer buffer;
	struct byte_reader in;
	uint64_t ticks;
	uint64_t previous_chunk_ticks; /* at the last record before this chunk */
	uint32_t depth;
	/* The frames that this chunk has accounted for. Any above them are left from earlier
	 * chunks, and end at the first record that does not restate one. */
	uint32_t confirmed;
	bool has_lost_records;
	uint64_t last_correlation;
	const struct program_stack *next_stack;
	uint32_t site_count;
	struct site *sites[TRACE_MAX_SITES];
	struct frame *frames[TRACE_MAX_DEPTH];
};

struct decoder *decoder_open(struct trace *trace, const struct trace_stream *stream)
{
	struct decoder *decoder = allocate(sizeof *decoder);
	decoder->trace = trace;
	decoder->stream = stream;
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
	for (size_t i = 0; i < TRACE_MAX_DEPTH && decoder->frames[i]; i++) {
		free(decoder->frames[i]->launches);
		free(decoder->frames[i]);
	}
	free(decoder->buffer.bytes);
	free(decoder);
}

static bool read_next_chunk(struct decoder *decoder)
{
	const struct trace_stream *stream = decoder->stream;
	decoder->previous_chunk_ticks = decoder->ticks;
	while (decoder->next_chunk < stream->chunk_count) {
		const struct chunk_place *place = &stream->chunks[decoder->next_chunk];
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

/* A record that is cut off with the file, or is still being written, is not damage. */
static void abandon_chunk(struct decoder *decoder)
{
	struct trace *trace = decoder->trace;
	const struct chunk_place *place = &decoder->stream->chunks[decoder->next_chunk - 1];
	if (place->offset + place->size <= trace->size && trace->process.fate != PROCESS_RUNNING)
		trace_note_damage(trace, place->offset);
	decoder->in = (struct byte_reader){0};
	decoder->has_lost_records = true;
}

static bool read_site(struct decoder *decoder)
{
	struct byte_reader *in = &decoder->in;
	struct trace *trace = decoder->trace;
	uint64_t id = varint_get(in);
	uint64_t module = varint_get(in);
	uint64_t offset = varint_get(in);
	uint64_t input_words = varint_get(in);
	uint64_t output_words = varint_get(in);
	if (in->overrun || input_words > TRACE_MAX_WORDS || output_words > TRACE_MAX_WORDS ||
	    decoder->site_count == TRACE_MAX_SITES)
		return false;
	const struct function *function = trace_defined(trace, TRACE_DEFINE_FUNCTION, id);
	if (!function && !trace->damaged_at)
		return false;
	if (!function)
		function = undefined_function(id, input_words, output_words);
	if (function->routine->input_words != input_words ||
	    function->routine->output_words != output_words)
		return false;

	struct site **site = &decoder->sites[decoder->site_count++];
	*site = *site ? *site : allocate(sizeof **site);
	(*site)->function = function;
	(*site)->object = trace_defined(trace, TRACE_DEFINE_MODULE, module);
	(*site)->offset = offset;
	(*site)->is_query = false;
	memset((*site)->inputs, 0, input_words * sizeof(uint64_t));
	memset((*site)->outputs, 0, output_words * sizeof(uint64_t));
	return true;
}

static bool read_changes(struct byte_reader *in, uint64_t *words, unsigned count)
{
	uint64_t changed = varint_get(in);
	if (changed >> count)
		return false;
	for (; changed; changed &= changed - 1)
		words[__builtin_ctzll(changed)] = varint_get(in);
	return !in->overrun;
}

static bool read_inputs(struct decoder *decoder, struct site *site)
{
	const struct routine *routine = site->function->routine;
	if (!read_changes(&decoder->in, site->inputs, routine->input_words))
		return false;
	site->is_query = !routine->has_references && routine_is_queried(routine, site->inputs);
	return true;
}

/* Numbers that mean something only in this trace become pointers. Gives the first handle. */
static const struct handle *resolve_references(const struct trace *trace,
					       const struct routine *routine, bool inputs,
					       uint64_t *words)
{
	const struct handle *handle = NULL;
	unsigned count = inputs ? routine->input_words : routine->output_words;
	FOR_EACH_FIELD(field, routine) {
		bool is_handle = field->type == FIELD_HANDLE;
		if ((field->role == FIELD_INPUT) != inputs ||
		    (!is_handle && field->type != FIELD_TEXT))
			continue;
		const void *item =
			trace_defined(trace, is_handle ? TRACE_DEFINE_HANDLE : TRACE_DEFINE_TEXT,
				      words[field->word]);
		if (words[field->word] && !item)
			words[count - 1] |= (uint64_t)1 << field->word;
		words[field->word] = (uintptr_t)item;
		if (is_handle && !handle)
			handle = item;
	}
	return handle;
}

static inline void copy_words(uint64_t *to, const uint64_t *from, unsigned count)
{
	/* Whole blocks, which the arrays have room for, are quicker than a call to memcpy. */
	for (unsigned i = 0; i < count; i += 4)
		memcpy(to + i, from + i, 4 * sizeof *to);
}

static inline struct frame *push(struct decoder *decoder, uint32_t slot, uint64_t start_ticks)
{
	const struct site *site = decoder->sites[slot];
	const struct routine *routine = site->function->routine;
	struct frame *below = decoder->depth ? decoder->frames[decoder->depth - 1] : NULL;
	struct frame *visible = below && below->forwarder ? below->forwarder : below;
	struct call *caller = visible ? &visible->call : NULL;
	if (!decoder->frames[decoder->depth]) {
		decoder->frames[decoder->depth] = allocate(sizeof(struct frame));
		decoder->frames[decoder->depth]->call.count = 1;
	}
	struct frame *frame = decoder->frames[decoder->depth];
	decoder->confirmed = ++decoder->depth;

	copy_words(frame->inputs, site->inputs, routine->input_words);
	const struct handle *handle = NULL;
	bool is_query = site->is_query;
	if (routine->has_references) {
		handle = resolve_references(decoder->trace, routine, true, frame->inputs);
		is_query = routine_is_queried(routine, frame->inputs);
	}
	bool forwarded = below && below->routine->name == routine->name &&
			 below->call.function->library != site->function->library;
	frame->forwarder = forwarded ? visible : NULL;
	frame->routine = routine;
	frame->start_ticks = start_ticks;
	frame->slot = slot;
	frame->has_served_outputs = false;

	struct call *call = &frame->call;
	call->function = site->function;
	call->caller = caller;
	call->thread = &decoder->stream->thread;
	call->handle = handle || !caller ? handle : caller->handle;
	call->outer_handle = caller && caller->outer_handle ? caller->outer_handle : handle;
	call->site_object = site->object;
	call->site_offset = site->offset;
	call->start_ns = trace_ns(decoder->trace, start_ticks);
	call->nested_ns = 0;
	call->device_ns = 0;
	call->inputs = frame->inputs;
	call->outputs = NULL;
	call->operand_file = NULL;
	call->nan = (struct nan_report){.state = NAN_NONE};
	call->stack = caller && !decoder->next_stack ? caller->stack : decoder->next_stack;
	decoder->next_stack = NULL;
	call->launch_count = 0;
	call->tally = NULL;
	call->depth = caller ? caller->depth + 1 : 0;
	call->region_depth =
		caller ? caller->region_depth + caller->function->routine->is_region : 0;
	call->is_query = is_query || (caller && caller->is_query);
	return frame;
}

static bool has_unknowns(const uint64_t *words, unsigned count)
{
	return count > 0 && words[count - 1] != 0;
}

/* The inner library has served the call. It may also know values that its forwarder could not, or
 * that its integers are wide. */
static void hand_to_forwarder(const struct frame *frame, struct frame *below)
{
	const struct routine *routine = frame->routine;
	if (below->routine->fields != routine->fields)
		return;
	bool is_wider = frame->call.function->integer_bits > below->call.function->integer_bits;
	below->call.function = frame->call.function;
	bool has_unknown_inputs = has_unknowns(below->inputs, routine->input_words);
	if (is_wider || has_unknown_inputs)
		copy_words(below->inputs, frame->inputs, routine->input_words);
	below->has_served_outputs = frame->call.outputs && (is_wider || has_unknown_inputs);
	copy_words(below->outputs, frame->outputs, routine->output_words);
}

static inline struct frame *pop(struct decoder *decoder, enum ending ending, uint64_t end_ticks)
{
	struct frame *frame = decoder->frames[--decoder->depth];
	struct call *call = &frame->call;
	uint64_t end_ns = trace_ns(decoder->trace, end_ticks);
	call->ending = ending;
	call->elapsed_ns = end_ns > call->start_ns ? end_ns - call->start_ns : 0;
	if (decoder->confirmed > decoder->depth)
		decoder->confirmed = decoder->depth;
	if (frame->forwarder)
		hand_to_forwarder(frame, decoder->frames[decoder->depth - 1]);
	else if (call->caller)
		call->caller->nested_ns += call->elapsed_ns;
	if (call->caller)
		call->caller->device_ns += call->device_ns;
	return frame;
}

static inline struct frame *read_enter(struct decoder *decoder, uint64_t code)
{
	uint64_t slot = code >> 1;
	uint64_t elapsed = varint_get(&decoder->in);
	if (slot >= decoder->site_count || decoder->depth == TRACE_MAX_DEPTH ||
	    decoder->in.overrun || ((code & 1) && !read_inputs(decoder, decoder->sites[slot])))
		return NULL;
	decoder->ticks += elapsed;
	return push(decoder, (uint32_t)slot, decoder->ticks);
}

static inline struct frame *read_end(struct decoder *decoder, enum trace_tag tag)
{
	uint64_t elapsed = varint_get(&decoder->in);
	if (decoder->depth == 0 || decoder->in.overrun)
		return NULL;
	struct frame *frame = decoder->frames[decoder->depth - 1];
	struct site *site = decoder->sites[frame->slot];
	unsigned words = frame->routine->output_words;
	if (tag == TRACE_LEAVE_CHANGED && !read_changes(&decoder->in, site->outputs, words))
		return NULL;
	decoder->ticks += elapsed;
	if (tag == TRACE_UNWIND)
		return pop(decoder, ENDED_BY_UNWINDING, decoder->ticks);
	if (!frame->has_served_outputs) {
		copy_words(frame->outputs, site->outputs, words);
		if (frame->routine->has_references)
			resolve_references(decoder->trace, frame->routine, false, frame->outputs);
	}
	frame->call.outputs = frame->outputs;
	return pop(decoder, ENDED_BY_RETURN, decoder->ticks);
}

/* Says whether the next record shows that the lowest call still to be confirmed is over. One that
 * is cut off shows nothing. */
static bool drops_next_frame(const struct decoder *decoder)
{
	struct byte_reader in = decoder->in;
	const struct frame *frame = decoder->frames[decoder->confirmed];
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
	if (decoder->confirmed < decoder->depth)
		decoder->frames[decoder->confirmed++]->slot = (uint32_t)slot;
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
	if (tag == TRACE_LAUNCH && decoder->depth > 0) {
		uint64_t correlation = varint_get(&payload);
		if (correlation != decoder->last_correlation)
			add_launch(decoder->trace, decoder->frames[decoder->depth - 1],
				   correlation);
		decoder->last_correlation = correlation;
	} else if (tag == TRACE_STACK) {
		decoder->next_stack = trace_stack(decoder->trace, varint_get(&payload));
	} else if (tag == TRACE_NAN && decoder->depth > 0) {
		decoder->frames[decoder->depth - 1]->call.nan = read_nan_report(&payload);
	} else if (tag == TRACE_OPERAND_FILE && decoder->depth > 0) {
		struct call *call = &decoder->frames[decoder->depth - 1]->call;
		call->operand_file = read_operand_file(decoder->trace, call->function, &payload);
	}
	return !decoder->in.overrun;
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
	if (decoder->confirmed < decoder->depth && drops_next_frame(decoder)) {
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
		else if (decoder->depth > 0)
			frame = end_at_last_record(decoder);
		else
			return NO_MORE_CALLS;
		if (frame && !frame->forwarder) {
			*call = &frame->call;
			return event;
		}
	}
}
