#include "features/operands/observer.h"

#include "features/operands/nan_check.h"
#include "features/operands/operand_spec.h"
#include "features/operands/snapshot_copy.h"
#include "features/operands/snapshot_file.h"
#include "record/call_stream.h"
#include "record/hook_entry.h"
#include "record/load_args.h"
#include "record/named_spec.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/settings.h"
#include "trampoline/thunks.h"

#include <errno.h>
#include <math.h>

/* The arithmetic must not be moved across the changes to the floating-point state. */
#define SEPARATE __attribute__((noinline))

static bool was_checking; /* for NaN, when the specs were made */

static bool is_watched(struct operand_choice choice)
{
	return choice.on_error || choice.on_nan;
}

/* For `errors` and `nan`, only the outermost call is copied. The program sees only its status, and
 * copying at every level would be very slow. */
static bool is_inside_watched_call(const struct thread *self)
{
	for (uint32_t i = 0; i < self->depth; i++)
		if (operands_of(self->frames[i].spec) &&
		    is_watched(operands_of(self->frames[i].spec)->choice))
			return true;
	return false;
}

/* NULL until the thread first needs one. */
static struct snapshot *snapshot_of(const struct thread *self)
{
	return self->slots[operands_slot].pointer;
}

static struct snapshot *snapshot_for(struct thread *self, bool is_inner)
{
	if (!snapshot_of(self))
		self->slots[operands_slot].pointer = memory_map(sizeof(struct snapshot));
	struct snapshot *outer = snapshot_of(self);
	if (!outer || !is_inner)
		return outer;
	if (!outer->inner)
		outer->inner = memory_map(sizeof *outer);
	return outer->inner;
}

SEPARATE static void consider(struct thread *self, const struct frame *frame)
{
	const struct arg_spec *spec = frame->spec;
	struct operand_choice choice = operands_of(spec)->choice;
	bool is_inside = is_inside_watched_call(self);
	struct snapshot *snapshot = snapshot_for(self, is_inside);
	if (!snapshot)
		return;
	snapshot->held_for = NULL;
	snapshot_start(snapshot, spec, frame->inputs);
	double query = catalog_evaluate(spec->function->query, snapshot->numbers);
	bool is_query = !isnan(query) && query != 0;
	if (operand_choice_count(choice, spec->function, is_query, &snapshot->number)) {
		snapshot_take(snapshot, frame->saved);
		snapshot_write(snapshot);
		snapshot_trim(snapshot);
	} else if (is_watched(choice) && !is_inside && !is_query) {
		snapshot_take(snapshot, frame->saved);
		snapshot->held_for = frame->saved;
	}
}

/* The copying is done here so that it does not count in the call's time. */
static void before_entry(struct thread *self, struct frame *frame)
{
	struct operand_choice choice = operands_of(frame->spec)->choice;
	if ((!choice.items && !is_watched(choice)) || is_forwarded(self, frame))
		return;
	int saved_errno = errno;
	uint32_t state = machine_quiet_floating_point();
	consider(self, frame);
	machine_restore_floating_point(state);
	errno = saved_errno;
}

static void record_operand_file(struct thread *self, uint32_t text, uint32_t threads)
{
	uint8_t *length = self->chunk.cursor + 1;
	uint8_t *end = varint_put(varint_put(length + 1, text), threads);
	*length = (uint8_t)(end - length - 1);
	records_commit_note(self, TRACE_OPERAND_FILE, end);
}

static void note_file(struct thread *self, struct snapshot *snapshot)
{
	uint32_t text = snapshot->file_text;
	snapshot->file_text = 0;
	if (!text || !records_make_room(self))
		return;
	record_operand_file(self, text, snapshot->threads);
	critical_enter();
	records_flush(self);
	critical_leave();
}

/* The copy that was taken for this call, in case it is needed; or NULL. */
static struct snapshot *held_snapshot(const struct thread *self, const struct saved_call *saved)
{
	struct snapshot *snapshot = snapshot_of(self);
	return snapshot && snapshot->held_for == saved && snapshot->spec == saved->hook->spec
		       ? snapshot
		       : NULL;
}

static void release(struct thread *self, struct snapshot *snapshot, bool is_saved)
{
	int saved_errno = errno;
	snapshot->held_for = NULL;
	if (is_saved) {
		uint32_t state = machine_quiet_floating_point();
		snapshot_write(snapshot);
		machine_restore_floating_point(state);
		note_file(self, snapshot);
	}
	snapshot_trim(snapshot);
	errno = saved_errno;
}

/* A call that is handed a NaN is saved before it runs, since it may hang or stop the program. A NaN
 * spreads to most later calls, so only each function's first is saved. The rest would use up the
 * limit on files. */
static void after_entry(struct thread *self)
{
	for (struct snapshot *snapshot = snapshot_of(self); snapshot; snapshot = snapshot->inner)
		note_file(self, snapshot);
	const struct frame *frame = &self->frames[self->depth - 1];
	const struct operand_spec *operands = operands_of(frame->spec);
	if (!operands->scan_rules || !nan_check_inputs(self) || !operands->choice.on_nan)
		return;
	struct snapshot *snapshot = held_snapshot(self, frame->saved);
	if (snapshot && operand_choice_takes_handed_nan(frame->spec->function))
		release(self, snapshot, true);
}

static void ending(struct thread *self, uint64_t now, bool has_returned)
{
	(void)now;
	if (!has_returned)
		return;
	const struct saved_call *saved = self->frames[self->depth - 1].saved;
	const struct operand_spec *operands = operands_of(saved->hook->spec);
	bool has_new_nan = operands->scan_rules && nan_check_outputs(self);
	struct snapshot *snapshot = held_snapshot(self, saved);
	if (!snapshot)
		return;
	uint64_t status = 0;
	bool has_failed = operands->choice.on_error &&
			  load_word(&operands->status, saved, &status) && status != 0;
	release(self, snapshot, has_failed || (operands->choice.on_nan && has_new_nan));
}

static void thread_ended(struct thread *thread)
{
	snapshot_free(snapshot_of(thread));
}

static void after_fork(void)
{
	operand_choice_after_fork();
	snapshot_files_after_fork();
}

static void note_settings(void)
{
	was_checking = nan_check_is_wanted();
}

static void start_span(void)
{
	after_fork();
	if (was_checking == nan_check_is_wanted())
		return;
	note_settings();
	for (struct hook *hook = hooks; hook < hooks + FIRST_ENTRY_HOOK; hook++)
		if (hook->spec && !is_named_by_user(hook->spec))
			hook_set_observed(hook, operands_slot, operand_spec_make(hook->spec));
}

const struct observer operands_observer = {
	.slot = &operands_slot,
	.variables = (const struct variable[]){{"DIAGTRACE_CHECK", nan_check_parse},
					       {"DIAGTRACE_CAPTURE", operand_choice_parse},
					       {0}},
	.on = {[PROCESS_STARTING] = note_settings,
	       [PROCESS_FORKED] = after_fork,
	       [SPAN_STARTING] = start_span},
	.wants = operand_spec_make,
	.before_entry = before_entry,
	.after_entry = after_entry,
	.ending = ending,
	.thread_ended = thread_ended,
};
