#include "input/trace/totals.h"

#include "common/base/allocate.h"
#include "input/trace/call_stack.h"
#include "input/trace/definitions.h"
#include "input/trace/stacks.h"

#include <stdlib.h>

struct entry {
	uint64_t id;
	uint64_t flags;
	struct entry *first_child;
	struct entry *last_child;
	struct entry *next; /* among its parent's children */
	struct trace_open_sums sums;
	struct trace_launch_sums launches;
	size_t length;
	const uint8_t *description; /* the record from its function id on */
};

struct totals {
	struct trace *trace;
	uint64_t first_offset;
	uint64_t commits;
	uint64_t latest_epoch;
	struct hash_table entries;
	struct entry top;
	struct entry orphans; /* holds those whose parent was in a lost chunk */
	struct call_stack calls;
	struct site site;
	call_sink *sink;
	void *context;
};

static bool take_from_end(struct byte_reader *in, void *sums, size_t size)
{
	if ((size_t)(in->end - in->next) < size)
		return false;
	in->end -= size;
	memcpy(sums, in->end, size);
	return true;
}

static bool read_sums(uint8_t kind, struct byte_reader *in, struct trace_open_sums *sums,
		      struct trace_launch_sums *launches)
{
	if (kind == TRACE_ENTRY_OPEN_WITH_LAUNCHES &&
	    !take_from_end(in, launches, sizeof *launches))
		return false;
	if (kind == TRACE_ENTRY_OPEN || kind == TRACE_ENTRY_OPEN_WITH_LAUNCHES)
		return take_from_end(in, sums, sizeof *sums);
	sums->latest.calls = varint_get(in);
	sums->latest.ticks = varint_get(in);
	sums->latest.min_ticks = varint_get(in);
	sums->latest.max_ticks = varint_get(in);
	sums->latest.last_start = varint_get(in);
	sums->device_ns = varint_get(in);
	if (kind == TRACE_ENTRY_CLOSED_WITH_LAUNCHES) {
		launches->timed_calls = varint_get(in);
		launches->timed_ns = varint_get(in);
		launches->launches = varint_get(in);
		launches->untimed_launches = varint_get(in);
	}
	return true;
}

static void add_child(struct entry *parent, struct entry *child)
{
	if (parent->last_child)
		parent->last_child->next = child;
	else
		parent->first_child = child;
	parent->last_child = child;
}

static struct entry *entry_numbered(const struct totals *totals, uint64_t id)
{
	return hash_table_find(&totals->entries, hash_word(0, id), NULL, NULL);
}

static bool read_entry(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	struct totals *totals = trace->reading;
	struct trace_open_sums sums = {0};
	struct trace_launch_sums launches = {0};
	if (kind > TRACE_ENTRY_OPEN_WITH_LAUNCHES)
		return true;
	if (!read_sums(kind, in, &sums, &launches))
		return false;
	uint64_t id = varint_get(in);
	uint64_t parent_id = varint_get(in);
	uint64_t flags = varint_get(in);
	if (in->overrun || id == 0 || entry_numbered(totals, id))
		return false;
	if (sums.epoch > totals->latest_epoch)
		totals->latest_epoch = sums.epoch;
	size_t length = (size_t)(in->end - in->next);
	struct entry *entry = allocate(sizeof *entry + length);
	*entry = (struct entry){
		.id = id, .flags = flags, .sums = sums, .launches = launches, .length = length};
	entry->description = memcpy(entry + 1, in->next, length);
	struct entry *parent = entry_numbered(totals, parent_id);
	add_child(parent ? parent : parent_id ? &totals->orphans : &totals->top, entry);
	hash_table_add(&totals->entries, hash_word(0, id), entry);
	return true;
}

static const struct trace_sums *sums_of(const struct totals *totals, const struct entry *entry)
{
	return entry->sums.epoch > totals->commits ? &entry->sums.before : &entry->sums.latest;
}

static void read_words(struct byte_reader *in, uint64_t *words, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		words[i] = varint_get(in);
}

/* For successful calls, a summary keeps no outputs but the status. */
static void read_outputs(struct totals *totals, struct byte_reader *in, const struct entry *entry,
			 struct frame *frame)
{
	const struct routine *routine = frame->routine;
	uint64_t *outputs = totals->site.outputs;
	if (entry->flags & TRACE_ENTRY_OUTCOME) {
		read_words(in, outputs, routine->output_words);
		struct byte_reader notes = bytes_get(in);
		while (notes.next < notes.end && !notes.overrun) {
			uint8_t tag = *notes.next++;
			struct byte_reader payload = bytes_get(&notes);
			frame_add_note(frame, totals->trace, tag, &payload);
		}
		if (!(entry->flags & TRACE_ENTRY_ENDINGS))
			keep_outputs(frame, totals->trace, outputs);
	} else if (!(entry->flags & TRACE_ENTRY_ENDINGS)) {
		frame_set_success(frame, totals->trace);
	}
}

static struct frame *enter(struct totals *totals, const struct entry *entry,
			   struct call_totals *known)
{
	struct byte_reader in = {entry->description, entry->description + entry->length, false};
	struct site *site = &totals->site;
	uint64_t function = varint_get(&in);
	uint64_t module = varint_get(&in);
	uint64_t offset = varint_get(&in);
	uint64_t start = varint_get(&in);
	known->ordinal = varint_get(&in);
	uint64_t stack = varint_get(&in);
	uint64_t source = entry->flags & TRACE_ENTRY_HAS_SOURCE ? varint_get(&in) : 0;
	uint64_t input_words = varint_get(&in);
	uint64_t output_words = varint_get(&in);
	if (totals->calls.depth == TRACE_MAX_DEPTH ||
	    !site_define(site, totals->trace, function, module, offset, input_words, output_words))
		return NULL;
	read_words(&in, site->inputs, input_words);
	if (in.overrun)
		return NULL;
	site_inputs_changed(site);
	site->source = trace_defined(totals->trace, TRACE_DEFINE_SOURCE, source);
	totals->calls.next_stack = stack ? trace_stack(totals->trace, stack) : NULL;
	struct frame *frame = call_stack_push(&totals->calls, site, start);
	frame_mark_unusual(frame);
	site_recall_inputs(site);
	read_outputs(totals, &in, entry, frame);
	return frame;
}

static void leave(struct totals *totals, const struct entry *entry, struct frame *frame,
		  struct call_totals *known)
{
	static const enum ending endings[] = {
		[0] = ENDED_BY_RETURN,
		[TRACE_ENTRY_UNWOUND] = ENDED_BY_UNWINDING,
		[TRACE_ENTRY_UNFINISHED] = ENDED_UNFINISHED,
		[TRACE_ENTRY_END_LOST] = ENDED_UNKNOWN,
	};
	struct trace *trace = totals->trace;
	const struct trace_sums *sums = sums_of(totals, entry);
	struct call *call = &frame->call;
	known->min_ns = trace_duration_ns(trace, sums->min_ticks);
	known->max_ns = trace_duration_ns(trace, sums->max_ticks);
	known->last_start_ns = trace_ns(trace, sums->last_start);
	if (call->captured)
		call->captured = sums->calls;
	else
		call->count = sums->calls;
	call->device_ns += entry->sums.device_ns;
	known->timed_calls = entry->launches.timed_calls;
	known->timed_ns = entry->launches.timed_ns;
	struct call *visible = frame->forwarder ? &frame->forwarder->call : call;
	visible->sure_launches += entry->launches.launches;
	visible->untimed_launches += entry->launches.untimed_launches;
	trace->process.sure_launches += entry->launches.launches;
	trace->process.untimed_launches += entry->launches.untimed_launches;
	call_stack_pop(&totals->calls, endings[entry->flags & TRACE_ENTRY_ENDINGS],
		       trace_duration_ns(trace, sums->ticks));
	if (frame->forwarder || frame->routine->is_proxy ||
	    (sums->calls == 0 && call->nested_ns == 0 && call->device_ns == 0 &&
	     call->sure_launches == 0))
		return;
	trace->process.has_device_time |= call->device_ns > 0;
	trace->process.pooled_calls += known->args_dropped && !known->are_counted ? call->count : 0;
	totals->sink(totals->context, call);
}

static void give_children(struct totals *totals, const struct entry *parent);

static void give_call(struct totals *totals, const struct entry *entry, const struct entry *callees)
{
	struct call_totals known = {0};
	struct frame *frame = enter(totals, entry, &known);
	if (!frame) {
		trace_note_damage(totals->trace, totals->first_offset);
		return;
	}
	known.are_counted = entry->flags & TRACE_ENTRY_COUNTED;
	known.args_dropped = known.are_counted || (entry->flags & TRACE_ENTRY_ARGS_DROPPED);
	frame->call.is_estimated = entry->flags & TRACE_ENTRY_ESTIMATED;
	frame->call.is_replayed = entry->flags & TRACE_ENTRY_REPLAYED;
	known.entry = (uint32_t)entry->id;
	known.scalars_dropped = entry->flags & TRACE_ENTRY_SCALARS_DROPPED;
	frame->call.totals = &known;
	if (callees)
		give_children(totals, callees);
	leave(totals, entry, frame, &known);
}

/* Calls with an unusual outcome, such as a failure, are child entries. If the entry has no ordinary
 * calls, its callees are given under the first of those, so that an xerbla call appears inside the
 * call that failed. */
static void give_entry(struct totals *totals, const struct entry *entry)
{
	const struct entry *holder = entry;
	for (const struct entry *child = entry->first_child; child; child = child->next)
		if ((child->flags & TRACE_ENTRY_OUTCOME) && sums_of(totals, holder)->calls == 0 &&
		    sums_of(totals, child)->calls > 0 && entry->sums.device_ns == 0)
			holder = child;
	give_call(totals, holder, entry);
	for (const struct entry *child = entry->first_child; child; child = child->next)
		if ((child->flags & TRACE_ENTRY_OUTCOME) && child != holder)
			give_call(totals, child, NULL);
}

static void give_children(struct totals *totals, const struct entry *parent)
{
	for (const struct entry *child = parent->first_child; child; child = child->next)
		if (!(child->flags & TRACE_ENTRY_OUTCOME))
			give_entry(totals, child);
}

static void give_orphans(struct totals *totals)
{
	struct call_totals known = {0};
	const struct function *function = undefined_function(0, 0, 0);
	totals->site = (struct site){.function = function, .routine = function->routine};
	struct call *unknown = &call_stack_push(&totals->calls, &totals->site, 0)->call;
	unknown->totals = &known;
	unknown->count = 0;
	for (const struct entry *child = totals->orphans.first_child; child; child = child->next)
		give_entry(totals, child);
	call_stack_pop(&totals->calls, ENDED_UNKNOWN, 0);
}

/* The double buffer's commit count is read after the entries. Otherwise a process that is still
 * running could aggregate its buffer in between, and those calls would count twice. */
bool trace_read_totals(struct trace *trace, const struct trace_stream *stream, call_sink *sink,
		       void *context)
{
	if (stream->totals.chunk_count == 0)
		return stream->double_buffer;
	struct totals *totals = allocate(sizeof *totals);
	totals->trace = trace;
	call_stack_start(&totals->calls, trace, &stream->thread);
	totals->first_offset = stream->totals.chunks->offset;
	totals->sink = sink;
	totals->context = context;
	trace->reading = totals;
	trace_read_records(trace, &stream->totals, read_entry);
	totals->commits = trace_buffer_commits(trace, stream);
	bool is_outgrown = totals->latest_epoch > 0 && totals->latest_epoch - 1 > totals->commits;
	if (is_outgrown)
		totals->commits = UINT64_MAX;
	if (is_outgrown && !trace->damaged_at && trace->process.fate != PROCESS_RUNNING)
		trace_note_damage(trace, totals->first_offset);
	give_children(totals, &totals->top);
	give_orphans(totals);
	call_stack_free(&totals->calls);
	hash_table_free(&totals->entries, free);
	free(totals);
	return stream->double_buffer && !is_outgrown;
}
