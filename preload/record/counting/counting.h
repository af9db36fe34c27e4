/* DIAGTRACE_DETAIL=auto. Once the nested calls from a site have shown themselves tiny and frequent,
 * they get no record and no clock: each adds one to the counter of its call path, and one is timed
 * now and then.
 *
 * A thread's open counted calls always lie above its frames. The x86-64 assembly counts the usual
 * call by itself, and leaves the rest to these functions. The thread must be marked busy. */
#ifndef DIAGTRACE_RECORD_COUNTING_COUNTING_H
#define DIAGTRACE_RECORD_COUNTING_COUNTING_H

#include "record/counting/late_records.h"

/* Gives true if the call has been counted. Otherwise it must be recorded, and if `trial` is then
 * set, its return must be passed to counting_end_trial. */
bool counting_enter(struct thread *self, const struct saved_call *saved, uint32_t level,
		    struct path_site **trial);

/* For a return while counted calls are open. Gives false if the call has a frame, or has just been
 * given one. */
bool counting_leave(struct thread *self, const struct saved_call *saved, uint64_t now);

/* The call is the innermost frame, and its return is not recorded yet. */
void counting_end_trial(struct thread *self, const struct saved_call *saved, uint64_t now);

/* The rest is shared with polls.c. The first gives NULL if there is no room for a path. */
struct call_path *counting_path_of_caller(struct thread *self);
bool counting_is_record_due(const struct thread *self, bool is_timed);

/* Notes in the trace that the innermost frame has counted calls inside it. */
bool counting_mark_caller(struct thread *self);

/* The time by which the thread should have written another record. */
uint64_t counting_end_of_silence(const struct thread *self);

#endif
