/* A thread's stack of traced calls, and the chunk that it is filling. No other thread writes to
 * them, except to end a span. */
#ifndef DIAGTRACE_RECORD_THREAD_H
#define DIAGTRACE_RECORD_THREAD_H

#include "arch/machine.h"
#include "record/arg_spec.h"
#include "record/limits.h"
#include "runtime/interruptions.h"
#include "writer/chunk.h"

#define SITE_TABLE_SIZE (1U << SITE_TABLE_BITS)
#define SITE_ARENA_WORDS (1U << 15)
#define SITE_HEADER_WORDS (sizeof(struct site) / sizeof(uint64_t))
/* Position 0 has a site of zeros, which matches no call. */
#define FIRST_SITE_POSITION SITE_HEADER_WORDS

/* A function as called from one place, within the current chunk. A call is stored as its
 * difference from the one before it at the same site. */
struct site {
	const struct arg_spec *spec;
	uintptr_t return_address;
	struct source *source; /* the script's line, for a level-1 call from an interpreter */
	/* Equal to `spec` while the words are raw, and NULL otherwise; see fast_path.h. */
	const struct arg_spec *raw_spec;
	uint32_t slot;
	uint32_t repeat_tag; /* the one-byte tag for an entry with unchanged inputs, or 0 */
	/* For fast_path_follow_handle: the last call's handle, and `handle_changes` before it. */
	uint64_t handle;
	uint64_t handle_changes;
	uint64_t words[]; /* inputs, then outputs */
};

/* The fast path leaves a frame's spec, return address, source and inputs empty. complete_frames
 * fills them in from the site, and must do so before the site changes. */
struct frame {
	const struct saved_call *saved; /* only ever compared: the stack may be gone */
	struct arg_spec *spec;
	struct site *site;
	uintptr_t return_address;
	struct source *source;
	uint64_t start;
	struct call_path *path;	 /* NULL until one of its callees may be counted */
	struct path_site *trial; /* or NULL; see counting.h */
	bool has_counted_calls;	 /* the trace says so; valid once `path` is set */
	uint32_t level; /* from 1; a forwarded call or a region has that of the frame below */
	uint32_t name;	/* the offset of its function's name in the catalog */
	uint32_t unrecorded_regions; /* for a region: the thread's count when the region began */
	uint64_t inputs[TRACE_MAX_WORDS];
	/* In summary mode each new buffer repeats the open calls, with these: the id of the
	 * program's stack, and the records that observers have added to the call. */
	uint32_t stack;
	uint32_t notes_length;
	uint8_t notes[AGGREGATE_MAX_NOTES];
	union observer_slot slots[MOST_OBSERVERS]; /* not cleared between calls */
};

enum thread_origin {
	THREAD_OF_PROGRAM,
	THREAD_OF_POOL, /* such as OpenMP's, which runs both the program's code and libraries' */
	THREAD_OF_LIBRARY,
};

/* Workers read other threads' open calls without the lock. So a thread's memory is never unmapped,
 * and is used again for a later thread. */
struct thread_slot {
	struct thread_slot *older;
	struct thread *thread;
	bool is_free;
	bool is_working_for_others; /* other workers then skip it when they look for a caller */
};

/* Zeroing the members before `site_table` resets this to a thread that has recorded nothing. */
struct thread {
	uint8_t *limit; /* a cursor below this has room for any record */
	uint64_t last_ticks;
	/* When the next periodic flush or sample is due. 0 keeps the thread off the fast path. */
	uint64_t slow_path_due;
	const void *busy; /* the stack position of the recorder, while it runs */
	/* The path of the innermost open call. It may be NULL if that call has a frame. */
	struct call_path *scope;
	uint32_t depth;
	uint32_t counted_depth; /* the open counted calls, which lie above the frames */
	struct path_table *paths;
	struct chunk chunk; /* its cursor shares a cache line with the above */
	uint32_t stream;
	uint32_t tid;
	uint32_t sequence;
	uint32_t doublings; /* of the next chunk's size */
	uint32_t site_count;
	uint32_t arena_used;
	uint32_t unrecorded_regions; /* those open inside the innermost recorded region */
	struct summary *summary;     /* set in summary mode, when `chunk` is a buffer */
	struct thread *interrupter;  /* used by a signal handler that interrupts this one */
	struct thread *next;
	struct thread **link;
	struct thread_slot *slot;
	uint64_t next_flush;
	uint64_t last_sample;
	uint64_t next_sample; /* see `sample` in observer.h */
	uint32_t sites_epoch; /* changes when the sites are discarded, so workers can tell */
	uint32_t epoch;	      /* see span/boundary.h */
	uint8_t origin;
	bool is_worker;	       /* it has made a call that may belong under another thread's */
	bool takes_bus_errors; /* its signal mask is known not to block SIGBUS */
	bool is_held;
	bool is_mask_opened;  /* see signal_mask.h */
	uint8_t held_records; /* records for which SIGBUS was briefly unblocked */
	bool is_in_gap;	      /* its chunk is full, and no new one could be allocated */

	/* For hook/threaded_calls.c: the starts of the latest level-1 call that handed out work,
	 * and of the latest call that started an OpenMP region. */
	uint64_t threaded_call_start;
	uint64_t openmp_call_start;

	union observer_slot slots[MOST_OBSERVERS];
	_Alignas(8) uint16_t site_table[SITE_TABLE_SIZE]; /* positions in the arena; 0 is free */
	struct frame no_frame;				  /* lets the fast path read frames[-1] */
	struct frame frames[TRACE_MAX_DEPTH];
	uint64_t site_arena[SITE_ARENA_WORDS];
	struct interruptions before_hold;
	stack_t *signal_stack; /* the alternate stack that we gave it, or NULL; see segfaults.h */
};

extern __thread struct thread *this_thread
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* OpenBLAS's threaded LU takes over half a megabyte at each level of its recursion. The usual
 * stacks, of 4 MiB or more, count as ample. */
#define AMPLE_STACK ((uint32_t)3 << 20)

/* One variable, so that no compiler pads between its members. */
struct thread_birth {
	uintptr_t start_routine; /* 0 if the program's own code started the thread */
	/* In bytes. It is 0 for the main thread, for one that started before tracing did, and for
	 * one that the program's own code started with an ample stack. */
	uint32_t stack_size;
	uint8_t origin;
};

extern __thread struct thread_birth this_birth
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Says whether any of the first `depth` frames is a call, and not a region. */
static inline bool has_call_within(const struct thread *self, uint32_t depth)
{
	return depth > 0 && self->frames[depth - 1].level > 0;
}

/* Says whether the frame's caller only passed the call on, from one library to another. */
static inline bool is_forwarded(const struct thread *self, const struct frame *frame)
{
	return frame > self->frames && !frame->spec->is_region && frame->level == frame[-1].level;
}

/* The fences order the flag against a signal handler on this thread. */
static inline void set_busy(struct thread *self, const void *position)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(&self->busy, position, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Call this when the thread's signal mask may have changed. Its next traced call then checks
 * whether SIGBUS is blocked. */
void thread_forget_signal_mask(void);

const struct thread_slot *threads_newest(void);

static inline void thread_note_working_for_others(struct thread *self, bool is_working)
{
	if (self->slot && self->slot->is_working_for_others != is_working)
		__atomic_store_n(&self->slot->is_working_for_others, is_working, __ATOMIC_RELAXED);
}

/* These need the critical section. */
bool threads_prepare(void (*at_thread_exit)(void *unused));
struct thread *thread_create(struct thread **home);

/* Gives the thread a stream in the trace. */
void thread_enrol(struct thread *thread);
void thread_unenrol(struct thread *thread);
struct thread *threads_first_enrolled(void);

/* For a new trace. No thread may be enrolled. */
void threads_restart_streams(void);

/* Its chunk or summary must be closed. */
void thread_release(struct thread *thread);

void threads_after_fork(void);

#endif
