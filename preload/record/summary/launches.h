/* A call may launch work whose duration is known only later, as on a GPU. The summary passes such
 * launches to whoever measures that work. */
#ifndef DIAGTRACE_RECORD_SUMMARY_LAUNCHES_H
#define DIAGTRACE_RECORD_SUMMARY_LAUNCHES_H

#include <stdbool.h>
#include <stdint.h>

struct arg_spec;
struct aggregate_entry;
struct timed_call; /* the handler's own record of an open call */

/* These run in the critical section. */
struct launch_handler {
	/* Gives NULL if the time of this call's work is not wanted. */
	struct timed_call *(*open_call)(const struct arg_spec *spec, struct timed_call *caller);
	/* `entry` is where the call is counted, or NULL if it is not. */
	void (*close_call)(struct timed_call *call, struct aggregate_entry *entry);
	/* `is_awaited` says that the launch is sure to have work. */
	void (*add_launch)(uint32_t correlation, bool is_awaited, struct aggregate_entry *entry,
			   struct timed_call *call);
};

/* NULL if launches are not timed. It may be set only at start-up. */
extern const struct launch_handler *launch_handler __attribute__((visibility("hidden")));

#endif
