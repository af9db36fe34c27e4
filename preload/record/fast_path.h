/* The C side of the fast path, the assembly that records the usual call: one from a known site,
 * with plain arguments, and with room in the chunk.
 *
 * The assembly compares arguments exactly as the program passes them. So while a site is on the
 * fast path its words are "raw". The rest of the recorder needs them "plain", which is the encoding
 * that the trace uses. */
#ifndef DIAGTRACE_RECORD_FAST_PATH_H
#define DIAGTRACE_RECORD_FAST_PATH_H

#include "record/thread.h"

/* The addresses of the fast trampoline's parts. Each list is for values of 1, 4 and 8 bytes. */
struct fast_path_code {
	uintptr_t entry;
	uintptr_t entry_with_source; /* the same, but it calls source_reader for a level-1 call */
	uintptr_t inputs_end;
	uintptr_t outputs_end;
	uintptr_t by_value[3];
	uintptr_t by_reference[3];
	uintptr_t second_by_reference[3]; /* an imaginary part */
	uintptr_t same_handle[2];	  /* by value, and by reference */
	uintptr_t same_descriptor;
	uintptr_t vector_words; /* how many vector registers it saves */
};

/* These count a nested call if they can, and otherwise go on to the fast path. Each list is for
 * sizes of 4 and 8 bytes, and then for each number of sizes. */
struct counting_code {
	uintptr_t by_value[2][MOST_SIZES + 1];
	uintptr_t by_reference[2][MOST_SIZES + 1];
	uintptr_t poll; /* it goes on to the C recorder instead; see counting/polls.h */
};

/* Only on processors that have a fast trampoline. */
void fast_path_use(const struct fast_path_code *code, const struct counting_code *counting);

/* Fills in `spec->fast`. */
void fast_path_prepare(struct arg_spec *spec);

/* Goes up after each change to what is known of any handle. It is never 0. */
extern uint64_t handle_changes __attribute__((visibility("hidden")));

/* For a function whose inputs all follow from one handle, as an FFT's do from its plan. A call then
 * takes the fast path, unseen by the observer that fills them in, if it has the handle of its
 * site's last call and no handle has changed since. That observer must keep both in the site. */
void fast_path_follow_handle(struct arg_spec *spec, const struct step *handle,
			     unsigned observer_slot);

/* The same for a function whose inputs from `first_derived` on follow from the start of an array of
 * 32-bit integers, such as a ScaLAPACK descriptor. The observer keeps descriptor_digest in place of
 * the handle. */
#define DESCRIPTOR_SIZE 32
#define DESCRIPTOR_DIGEST_FACTOR 0x61c88647
void fast_path_follow_descriptor(struct arg_spec *spec, const struct step *descriptor,
				 unsigned first_derived, unsigned observer_slot);

/* Gives 0 where the fast path would decline: a descriptor may be shorter than DESCRIPTOR_SIZE, so
 * no read goes past the end of its page. */
uint64_t descriptor_digest(uintptr_t address);

/* Where the fast path starts, or 0 if the function cannot take it. */
uintptr_t fast_path_entry(const struct arg_spec *spec);

/* Where to start for a function whose calls may be counted, or 0 if that is left to C. */
uintptr_t fast_path_counting_entry(const struct arg_spec *spec);

/* The same for a poll. */
uintptr_t fast_path_poll_entry(const struct arg_spec *spec);

/* The fast path pushes frames with most members unset. This fills them in, and must run before any
 * C code reads a frame or changes a site. */
void complete_frames(struct thread *self);

void site_make_plain(struct site *site);

/* Does nothing if the site's last call had an argument that could not be read. */
void site_make_raw(struct site *site);

/* The assembly calls these for a record that is longer than two or three bytes. It leaves the raw
 * value of each changed word in `frame->inputs`, at the same index as in the site. */
void fast_path_record_entry(struct thread *self, struct frame *frame, uint64_t changed,
			    uint64_t now);
void fast_path_record_return(struct thread *self, struct frame *frame, uint64_t changed,
			     uint64_t now);

#endif
