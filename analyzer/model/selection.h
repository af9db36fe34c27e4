/* Which calls a command looks at. */
#ifndef DIAGTRACE_MODEL_SELECTION_H
#define DIAGTRACE_MODEL_SELECTION_H

#include "common/base/hash_table.h"
#include "common/call/call.h"

struct selection {
	uint32_t levels;
	const char *patterns;	    /* comma-separated globs and families, or NULL for all */
	struct hash_table verdicts; /* a cache of whether each routine matches */
	bool has_matched;
};

/* A copy with a cache of its own, for another thread. */
static inline struct selection selection_like(const struct selection *other)
{
	return (struct selection){.levels = other->levels, .patterns = other->patterns};
}

bool selection_has_routine(struct selection *selection, const struct routine *routine);

/* Takes the call to be at this level. */
static inline bool selection_has_at(struct selection *selection, const struct call *call,
				    uint32_t level)
{
	return level <= selection->levels &&
	       (!selection->patterns || selection_has_routine(selection, call->function->routine));
}

static inline bool selection_has(struct selection *selection, const struct call *call)
{
	return selection_has_at(selection, call, call_level(call));
}

#endif
