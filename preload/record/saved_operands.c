#include "record/saved_operands.h"

#include "record/call_records.h"
#include "record/capture.h"
#include "record/critical.h"
#include "record/memory.h"
#include "record/nan_check.h"
#include "record/snapshot.h"

#include <errno.h>
#include <math.h>

/* The arithmetic must not be moved across the changes to the floating-point state. */
#define SEPARATE __attribute__((noinline))

static bool is_watched(struct operand_choice choice)
{
	return choice.on_error || choice.on_nan;
}

/* The program sees only the outermost status, and copying at every level would take very long. */
static bool is_inside_watched_call(const struct thread *self)
{
	for (uint32_t i = 0; i < self->depth; i++)
		if (self->frames[i].plan->operands &&
		    is_watched(self->frames[i].plan->operands->choice))
			return true;
	return false;
}

static struct snapshot *snapshot_at(struct snapshot **home)
{
	if (!*home)
		*home = memory_map(sizeof **home);
	return *home;
}

SEPARATE static void consider(struct thread *self, const struct frame *frame)
{
	const struct plan *plan = frame->plan;
	struct operand_choice choice = plan->operands->choice;
	bool is_inside = is_inside_watched_call(self);
	struct snapshot *outer = snapshot_at(&self->snapshot);
	struct snapshot *snapshot = outer && is_inside ? snapshot_at(&outer->inner) : outer;
	if (!snapshot)
		return;
	snapshot->held_for = NULL;
	snapshot_start(snapshot, plan, frame->inputs);
	double query = catalog_evaluate(plan->function->query, snapshot->numbers);
	bool is_query = !isnan(query) && query != 0;
	if (operand_choice_count(choice, plan->function, is_query, &snapshot->number)) {
		snapshot_take(snapshot, frame->saved);
		snapshot_write(snapshot);
		snapshot_trim(snapshot);
	} else if (is_watched(choice) && !is_inside && !is_query) {
		snapshot_take(snapshot, frame->saved);
		snapshot->held_for = frame->saved;
	}
}

void operands_before_entry(struct thread *self, const struct frame *frame)
{
	struct operand_choice choice = frame->plan->operands->choice;
	if ((!choice.items && !is_watched(choice)) || is_forwarded(self, frame))
		return;
	int saved_errno = errno;
	uint32_t state = machine_quiet_floating_point();
	consider(self, frame);
	machine_restore_floating_point(state);
	errno = saved_errno;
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

void operands_after_entry(struct thread *self)
{
	for (struct snapshot *snapshot = self->snapshot; snapshot; snapshot = snapshot->inner)
		note_file(self, snapshot);
	if (self->depth > 0 && self->frames[self->depth - 1].plan->operands->scan_rules)
		nan_check_inputs(self);
}

void operands_before_return(struct thread *self, const struct saved_call *saved)
{
	const struct operand_plan *operands = saved->hook->plan->operands;
	bool has_new_nan = operands->scan_rules && nan_check_outputs(self);
	struct snapshot *snapshot = self->snapshot;
	if (!snapshot || snapshot->held_for != saved || snapshot->plan != saved->hook->plan)
		return;
	snapshot->held_for = NULL;
	int saved_errno = errno;
	uint64_t status = 0;
	if ((operands->choice.on_nan && has_new_nan) ||
	    (operands->choice.on_error && capture_word(&operands->status, saved, &status) &&
	     status != 0)) {
		uint32_t state = machine_quiet_floating_point();
		snapshot_write(snapshot);
		machine_restore_floating_point(state);
		note_file(self, snapshot);
	}
	snapshot_trim(snapshot);
	errno = saved_errno;
}
