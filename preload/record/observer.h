/* The recorder's extension point. A feature is an observer: it says which functions it wants, and
 * is told of their calls and of the life of the process. Every member but `slot` may be left out.
 * init/observers.c lists them all. */
#ifndef DIAGTRACE_RECORD_OBSERVER_H
#define DIAGTRACE_RECORD_OBSERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/observer_slots.h"

struct arg_spec;
struct catalog_function;
struct elf_object;
struct frame;
struct hook;
struct module;
struct saved_call;
struct thread;
struct variable;

/* Observers get these inside the critical section, except where noted. */
enum process_event {
	PROCESS_STARTING, /* the settings have been read, and the first libraries hooked */
	PROCESS_STARTED,  /* outside the critical section, so a library may be loaded */
	PROCESS_FORKED,	  /* in the child */
	/* Before _exit, exec and each end of a span. Outside it, maybe in a signal handler. */
	PROCESS_LEAVING,
	PROCESS_EXITING,  /* a normal exit, before the trace ends */
	TRACE_ENDING,	  /* the last chance to add a fact */
	TRACE_ENDED,	  /* all threads' records are in the file */
	TRACE_CHECKPOINT, /* the same, but recording may go on, as after a failed exec */
	SPAN_STARTING,	  /* before its file exists, with no thread recording */
	SPAN_ENDED,	  /* before its file is released, with no thread recording */
	/* For a span inside another trace. A fact that adds up over time is to be written for the
	 * span alone just before it is copied, and in full again after that. */
	EXCERPT_STARTING,
	EXCERPT_COPYING,
	EXCERPT_COPIED,
	PROCESS_EXITED, /* a normal exit, even of a process that had nothing to trace */
	PROCESS_EVENT_COUNT
};

struct observer {
	/* Registering stores here the observer's index in each array of observer_slot. */
	unsigned *slot;
	const struct variable *variables;
	void (*on[PROCESS_EVENT_COUNT])(void);

	/* Loading. These come in the critical section, and may come twice for one object. */
	void (*object_loaded)(const struct elf_object *object, struct module *module);
	void (*objects_scanned)(struct elf_object *objects, size_t first_new, size_t count);
	/* A function of the catalog could not be hooked, so its calls will go unseen. */
	void (*function_unhooked)(const struct catalog_function *function);

	/* Asked in the critical section at a function's first call. The members that are about a
	 * call come only if the answer is true, and the function then stays off the fast path. */
	bool (*wants)(struct arg_spec *spec);
	bool wants_regions;
	/* Without this, a function is not hooked while it is paused or not selected. */
	bool (*wants_while_paused)(const struct arg_spec *spec);

	/* Every observer sees a function's first call here, before any of its arguments is read. */
	void (*first_arguments)(const struct arg_spec *spec, const struct saved_call *saved);

	/* The next four may call into a library. They are called even for calls that are nested too
	 * deep to record, and while recording is paused if the function is still hooked. */
	void (*first_call)(struct arg_spec *spec);
	/* Gives true if the observer itself made this call, which is then neither recorded nor
	 * shown to other observers. */
	bool (*is_own_call)(const struct saved_call *saved);
	/* Says whether `returned` is needed even if the call is not recorded. */
	bool (*entered)(const struct arg_spec *spec, const struct saved_call *saved);
	void (*returned)(const struct saved_call *saved, bool is_recorded);

	/* The next four may write records, since the thread is marked busy. `before_entry` runs
	 * before the call's clock starts, and may change the frame's inputs. For the others, the
	 * call is the thread's innermost frame. */
	void (*before_entry)(struct thread *self, struct frame *frame);
	void (*after_entry)(struct thread *self);
	/* The call has returned, or been unwound. Observers are told in reverse order. */
	void (*ending)(struct thread *self, uint64_t now, bool has_returned);
	void (*amend_outputs)(const struct frame *frame, uint64_t *outputs);

	/* Called at a thread's first return after each sampling interval, whatever the function.
	 * The returning call's frame is `self->frames[self->depth]`. The interval ran from
	 * `self->last_sample` to `self->next_sample`, which is 0 at the first sample. */
	void (*sample)(const struct thread *self, uint64_t now);

	/* These two come in the critical section, on the thread itself. A thread starts at its
	 * first call. */
	void (*thread_started)(void);
	void (*thread_ended)(struct thread *thread);
};

extern const struct observer *observers[MOST_OBSERVERS] __attribute__((visibility("hidden")));

/* A bit for each registered observer. */
extern unsigned all_observers __attribute__((visibility("hidden")));

/* Takes the first observer out of a set, or gives NULL. */
static inline const struct observer *observers_take(unsigned *set)
{
	if (*set == 0)
		return NULL;
	const struct observer *first = observers[__builtin_ctz(*set)];
	*set &= *set - 1;
	return first;
}

#define FOR_EACH_OBSERVER(name, set) \
	for (unsigned left_ = (set), once_ = 1; once_; once_ = 0) \
		for (const struct observer *(name); ((name) = observers_take(&left_));)

/* At start-up, in the order in which they are to be told of a call's entry. */
void observer_register(const struct observer *observer);

void observers_notify(enum process_event event);

/* Tells those in the set that the thread's innermost call or region has begun, or is ending. */
void observers_after_entry(unsigned set, struct thread *self);
void observers_ending(unsigned set, struct thread *self, uint64_t now, bool has_returned);

#endif
