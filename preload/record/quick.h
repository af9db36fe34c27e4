/* The recorder's side of the quick trampoline, which takes the usual call: a known site, plain
 * arguments and room in the chunk. It compares arguments as the program has them, so a site's words
 * are raw while it may use them, and plain for everything else. */
#ifndef DIAGTRACE_QUICK_H
#define DIAGTRACE_QUICK_H

#include "record/argument_layout.h"
#include "record/thread.h"

/* Once the steps are made. It leaves no entry if the function, or the processor, has no such path.
 */
void quick_prepare(struct plan *plan, const struct argument_layout *layout);

/* Fills in the brief frames, which are the topmost. It must come before anything else looks at a
 * frame or changes a site. */
void complete_frames(struct thread *self);

void site_make_plain(struct site *site);

/* It stays plain if it has unknown values. */
void site_make_raw(struct site *site);

/* For the trampoline, when a record takes more than two or three bytes. The words that `changed`
 * names are raw, in the frame's inputs, at their places in the site. */
void quick_record_entry(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now);
void quick_record_return(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now);

#endif
