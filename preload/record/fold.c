#include "record/fold.h"

#include "common/trace_numbers.h"
#include "record/critical.h"
#include "record/device_work.h"

struct reading {
	struct fold *fold;
	struct totals *totals;
	struct byte_reader in;
	uint64_t ticks;
	/* In the thread's arena, where sites lie in the order of their records. */
	uint64_t *next_site;
	uint32_t site_count;
	uint32_t in_flight; /* when the window began */
	uint32_t restated;
	uint32_t stack; /* of the next entry */
	uint64_t missed_calls;
};

static uint64_t *calls_of_name(struct fold *fold, const struct plan *plan)
{
	uint32_t name = plan->is_region ? UINT32_MAX : plan->function->name + 1;
	uint64_t i = hash_word(0, name) % FOLD_NAME_SLOTS;
	while (fold->names[i].name && fold->names[i].name != name)
		i = (i + 1) % FOLD_NAME_SLOTS;
	fold->names[i].name = name;
	return &fold->names[i].calls;
}

void fold_note_turn(struct fold *fold, uint64_t start, uint64_t end)
{
	fold->last_turn_ticks = end > start ? end - start : 0;
	fold->last_turn_end = end;
	fold->turn_ticks += fold->last_turn_ticks;
}

/* A return that found the window full has a time from before the turn. */
static uint64_t turn_ticks_before(const struct fold *fold, uint64_t ticks)
{
	return fold->turn_ticks - (ticks < fold->last_turn_end ? fold->last_turn_ticks : 0);
}

static void read_site(struct reading *reading)
{
	struct site *site = (struct site *)reading->next_site;
	size_t words = (size_t)site->plan->input_words + site->plan->output_words;
	memset(site->words, 0, words * sizeof *site->words);
	reading->next_site = site->words + words;

	struct fold_site *noted = &reading->fold->sites[reading->site_count++];
	*noted =
		(struct fold_site){site, .calls_of_name = calls_of_name(reading->fold, site->plan)};
	varint_get(&reading->in);
	noted->module = (uint32_t)varint_get(&reading->in);
	noted->offset = varint_get(&reading->in);
	varint_get(&reading->in);
	varint_get(&reading->in);
}

static void read_inputs(struct reading *reading, struct fold_site *noted)
{
	changes_get(&reading->in, noted->site->words, noted->site->plan->input_words);
	noted->place = NULL;
}

/* A library has rejected an argument, so the calls that led there move out of any pool. */
static bool place_failing_calls(struct reading *reading)
{
	struct tally_entry *place = NULL;
	for (uint32_t i = 0; i < reading->fold->depth; i++) {
		struct fold_frame *frame = &reading->fold->frames[i];
		place = tally_place_failing(&reading->totals->tally, place, &frame->call);
		if (!place)
			return !trace_file_has_stopped();
		frame->place = place;
	}
	return true;
}

/* During a shortage a new entry cannot be stored. The call then has no place, and neither have
 * those inside it. */
static struct tally_entry *find_place(struct reading *reading, const struct fold_frame *frame)
{
	const struct fold_frame *below = frame > reading->fold->frames ? frame - 1 : NULL;
	if (below && !below->place)
		return NULL;
	return tally_place(&reading->totals->tally, below ? below->place : NULL, &frame->call);
}

static bool enter(struct reading *reading, struct fold_site *noted, uint64_t start)
{
	struct fold *fold = reading->fold;
	const struct plan *plan = noted->site->plan;
	const struct fold_frame *below = fold->depth ? &fold->frames[fold->depth - 1] : NULL;
	struct fold_frame *frame = &fold->frames[fold->depth++];
	frame->plan = plan;
	frame->site = noted;
	frame->timed = NULL;
	frame->began_before_summary = false;
	frame->earlier_turn_ticks = turn_ticks_before(fold, start);
	memcpy(frame->inputs, noted->site->words, plan->input_words * sizeof *frame->inputs);

	struct tally_call *call = &frame->call;
	call->rule = &plan->tally_rule;
	call->function = plan->id;
	call->module = noted->module;
	call->offset = noted->offset;
	call->start = start;
	call->ordinal = *noted->calls_of_name +=
		!plan->is_proxy && !(below && is_forwarding(below->plan, plan));
	call->stack = reading->stack;
	call->flags = 0;
	call->inputs = frame->inputs;
	call->notes_length = 0;
	reading->stack = 0;
	frame->place = NULL;
	if (plan->tally_rule.is_error_handler)
		return place_failing_calls(reading);

	struct tally_entry *caller = below ? below->place : NULL;
	if (!noted->place || noted->caller != caller || (below && !caller)) {
		noted->caller = caller;
		noted->place = find_place(reading, frame);
	}
	frame->place = noted->place;
	return frame->place || !trace_file_has_stopped();
}

static bool leave(struct reading *reading, uint32_t ending, const uint64_t *outputs)
{
	struct fold_frame *frame = &reading->fold->frames[--reading->fold->depth];
	frame->call.flags = ending;
	frame->call.outputs = outputs;
	struct tally_entry *entry =
		frame->place ? tally_outcome(&reading->totals->tally, frame->place, &frame->call)
			     : NULL;
	uint64_t ticks = reading->ticks - frame->call.start;
	uint64_t turns =
		turn_ticks_before(reading->fold, reading->ticks) - frame->earlier_turn_ticks;
	if (entry)
		totals_add(reading->totals, entry, frame->call.start,
			   turns < ticks ? ticks - turns : 0);
	if (frame->timed)
		timed_call_close(frame->timed, entry == frame->place ? entry : NULL);
	reading->missed_calls += !entry && is_call(frame->plan);
	return entry || !trace_file_has_stopped();
}

static bool read_enter(struct reading *reading, uint64_t code)
{
	struct fold_site *noted = &reading->fold->sites[code >> 1];
	reading->ticks += short_varint_get(&reading->in);
	if (code & 1)
		read_inputs(reading, noted);
	return enter(reading, noted, reading->ticks);
}

static bool read_end(struct reading *reading, enum trace_tag tag)
{
	const struct fold_frame *frame = &reading->fold->frames[reading->fold->depth - 1];
	uint64_t *outputs = frame->site->site->words + frame->plan->input_words;
	reading->ticks += short_varint_get(&reading->in);
	if (tag == TRACE_LEAVE_CHANGED)
		changes_get(&reading->in, outputs, frame->plan->output_words);
	return tag == TRACE_UNWIND ? leave(reading, TRACE_ENTRY_UNWOUND, NULL)
				   : leave(reading, 0, outputs);
}

/* The calls are new only in a thread's first window. */
static bool read_in_flight(struct reading *reading)
{
	struct fold_site *noted = &reading->fold->sites[varint_get(&reading->in)];
	uint64_t age = varint_get(&reading->in);
	read_inputs(reading, noted);
	struct fold_frame *frame = &reading->fold->frames[reading->restated];
	if (reading->restated++ == reading->fold->depth) {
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

/* Gives the innermost open call that can have a rate. One that began before the summary cannot,
 * since its first launches are not known here. */
static struct timed_call *call_to_time(struct fold *fold)
{
	struct timed_call *call = NULL;
	for (struct fold_frame *frame = fold->frames; frame < fold->frames + fold->depth; frame++) {
		if (!frame->timed && !frame->began_before_summary && !frame->plan->is_region &&
		    frame->plan->gpu && frame->plan->function->flops != CATALOG_NO_EXPRESSION)
			frame->timed = timed_call_open(call);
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
	if (reading->fold->depth == 0)
		return;
	/* While calls are being restated, a note is of the last of them. */
	bool is_restated = reading->restated < reading->in_flight;
	struct fold_frame *frame =
		&reading->fold
			 ->frames[(is_restated ? reading->restated : reading->fold->depth) - 1];
	if (tag == TRACE_LAUNCH || tag == TRACE_POSSIBLE_LAUNCH) {
		if (frame->place)
			device_work_credit((uint32_t)varint_get(&payload), tag == TRACE_LAUNCH,
					   frame->place, call_to_time(reading->fold));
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

bool fold_window(struct fold *fold, struct totals *totals, struct thread *self,
		 const struct trace_window_half *half, size_t size)
{
	struct reading reading = {
		.fold = fold,
		.totals = totals,
		.in = {(const uint8_t *)(half + 1), (const uint8_t *)half + size, false},
		.ticks = half->base_ticks,
		.in_flight = fold->depth,
		.next_site = &self->site_arena[FIRST_SITE_POSITION],
	};
	bool going = true;
	while (going && reading.in.next < reading.in.end && *reading.in.next != TRACE_END)
		going = read_record(&reading);
	while (going && fold->depth > self->depth)
		going = leave(&reading, TRACE_ENTRY_UNWOUND, NULL);
	if (reading.missed_calls > 0) {
		critical_enter();
		trace_file_note_missed(reading.missed_calls);
		critical_leave();
	}
	return going;
}

void fold_drop_open_calls(struct fold *fold)
{
	for (; fold->depth > 0; fold->depth--)
		if (fold->frames[fold->depth - 1].timed)
			timed_call_close(fold->frames[fold->depth - 1].timed, NULL);
}
