/* Calls that a library makes on its own worker threads. They belong under the call, on another
 * thread, that gave out the work. So the worker first enters a proxy for each call that is open on
 * that thread. A proxy has a name and a place in the nesting, but counts as no call. */
#ifndef DIAGTRACE_RECORD_WORKERS_H
#define DIAGTRACE_RECORD_WORKERS_H

#include "record/thread.h"

/* OpenMP or TBB. */
bool is_thread_runtime(const struct module *module);

/* For a thread that is about to be created by this one. */
enum thread_origin origin_of_new_thread(uintptr_t start_routine);

/* Before a call on a thread that is not the program's and has no call open. Gives false if the call
 * is not to be recorded. */
bool proxies_enter(struct thread *self, const struct arg_spec *spec,
		   const struct saved_call *saved);

/* Ends the proxies, if no call is open inside them. */
void proxies_leave(struct thread *self);

#endif
