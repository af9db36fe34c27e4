/* The recorder's side of the fast trampoline, which takes the usual call: a known site, plain
 * arguments and room in the chunk. It compares arguments as the program has them, so a site's words
 * are raw while it may use them, and plain for everything else. */
#ifndef DIAGTRACE_RECORD_FAST_PATH_H
#define DIAGTRACE_RECORD_FAST_PATH_H

#include "record/thread.h"

/* The addresses of the fast trampoline's parts. Each list is for values of 1, 4 and 8 bytes. */
struct fast_path_code {
	uintptr_t entry;
	uintptr_t inputs_end;
	uintptr_t outputs_end;
	uintptr_t by_value[3];
	uintptr_t by_reference[3];
	uintptr_t second_by_reference[3]; /* an imaginary part */
	uintptr_t vector_words;		  /* how many vector registers it saves */
};

/* Only on processors that have a fast trampoline. */
void fast_path_use(const struct fast_path_code *code);

/* Leaves `spec->fast.entry` at 0 if the function cannot take the fast path. */
void fast_path_prepare(struct arg_spec *spec);

/* Fills in the frames that the fast path has pushed, which are the topmost. It must come before
 * anything else looks at a frame or changes a site. */
void complete_frames(struct thread *self);

void site_make_plain(struct site *site);

/* It stays plain if it has unknown values. */
void site_make_raw(struct site *site);

/* For the trampoline, when a record takes more than two or three bytes. The words that `changed`
 * names are raw, in the frame's inputs, at their places in the site. */
void fast_path_record_entry(struct thread *self, struct frame *frame, uint64_t changed,
			    uint64_t now);
void fast_path_record_return(struct thread *self, struct frame *frame, uint64_t changed,
			     uint64_t now);

#endif
