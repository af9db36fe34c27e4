/* A process that opens spans leads its workers, which record only while it does. They learn of each
 * start and stop from a shared page, since a pool's workers outlive any one span. */
#ifndef DIAGTRACE_RUNTIME_SPAN_LEADER_H
#define DIAGTRACE_RUNTIME_SPAN_LEADER_H

#include "runtime/run.h"

#include <limits.h>

#define SPAN_VARIABLE_COUNT 5

/* The values of the variables that may differ between spans. Those that are unset are empty. */
struct span_variables {
	char values[SPAN_VARIABLE_COUNT][64];
};

struct span_settings {
	char run[sizeof this_run.id];
	char output[2 * PATH_MAX]; /* as in DIAGTRACE_OUTPUT */
	struct span_variables variables;
};

/* The two values differ when the leader has started or stopped since this process last looked. The
 * assembly compares them too. */
struct leader_watch {
	const uint32_t *changes;
	uint32_t seen;
};

extern struct leader_watch leader_watch __attribute__((visibility("hidden")));

static inline bool leader_has_changed(void)
{
	return __atomic_load_n(leader_watch.changes, __ATOMIC_RELAXED) !=
	       __atomic_load_n(&leader_watch.seen, __ATOMIC_RELAXED);
}

bool has_leader(void);

/* Only one thread at a time may call the rest. */

/* Follows the leader that `name` stands for, if it is alive and on this host. */
void leader_follow(const char *name);

/* Says whether the leader is recording now, and if so gives its settings. */
bool leader_read(struct span_settings *span);

/* As the leader, tells the workers of a start, or with NULL of a stop. */
void leader_announce(const struct span_settings *span);

/* What a spawned worker gives to leader_follow. NULL until this process has led. */
const char *leader_name(void);

/* In the child of a fork, which follows its parent or else its parent's leader. */
void leader_after_fork(void);

#endif
