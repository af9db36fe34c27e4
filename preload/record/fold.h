/* Reading a window's records back, and adding the calls that have ended to the totals. So the
 * path of a call is the same in a summary as in a trace. */
#ifndef DIAGTRACE_FOLD_H
#define DIAGTRACE_FOLD_H

#include "record/thread.h"
#include "record/timed_calls.h"
#include "record/totals.h"

#define FOLD_NAME_SLOTS 65537 /* more than a hook can number */

struct fold_site {
	struct site *site;
	uint32_t module;
	uint64_t offset;
	uint64_t *calls_of_name;
	/* Where its last call went, which holds while the inputs stay the same. */
	struct tally_entry *caller;
	struct tally_entry *place;
};

struct fold_frame {
	struct tally_call call;
	const struct plan *plan;
	struct fold_site *site;
	struct tally_entry *place;
	struct timed_call *timed; /* from its first launch on, if it has a count of operations */
	bool began_before_summary;
	uint64_t earlier_turn_ticks;
	uint64_t inputs[TRACE_MAX_WORDS];
};

/* All zeros is ready for use. */
struct fold {
	uint32_t depth;
	uint64_t turn_ticks; /* in all */
	uint64_t last_turn_ticks;
	uint64_t last_turn_end;
	struct fold_site sites[TRACE_MAX_SITES];
	struct fold_frame frames[TRACE_MAX_DEPTH];
	struct {
		uint32_t name; /* its place in the catalog's text, plus 1 */
		uint64_t calls;
	} names[FOLD_NAME_SLOTS];
};

/* Spoils the thread's sites. Calls that are open beyond the thread's own depth count as unwound.
 * Gives false if recording has stopped. */
bool fold_window(struct fold *fold, struct totals *totals, struct thread *self,
		 const struct trace_window_half *half, size_t size);

/* For when there is no next window. Calls that are still open then enter the one after it. */
void fold_drop_open_calls(struct fold *fold);

/* The time of a turn is the tracer's, and is taken off the calls that are open across it. */
void fold_note_turn(struct fold *fold, uint64_t start, uint64_t end);

#endif
