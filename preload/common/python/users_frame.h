/* Choosing the user's frame in a Python stack. The preload and the sampler both use this, so that
 * they agree on the line. */
#ifndef DIAGTRACE_COMMON_PYTHON_USERS_FRAME_H
#define DIAGTRACE_COMMON_PYTHON_USERS_FRAME_H

#include "common/python/frames.h"

enum python_role {
	PYTHON_SKIPPED, /* python_describe gave false */
	PYTHON_LIBRARY, /* the standard library, installed packages, and code that they generate */
	PYTHON_IMPORTER,
	PYTHON_ROOT, /* the library function that starts a thread, a worker or `python -m` */
	PYTHON_USER,

	/* Code that was compiled from a string belongs to whoever runs it. */
	PYTHON_STRING_TOP_LEVEL,
	PYTHON_STRING_FUNCTION,
};

enum python_role python_role_of(const struct python_position *position);

/* It starts as zeros, and is shown each frame from the innermost outwards. A `frame` is any pointer
 * by which the caller knows it. */
struct python_walk {
	void *innermost;
	void *candidate; /* the innermost since the last frame of a library */
	void *callback;	 /* the first function from a string that a library called */
	bool is_importing;
	enum python_role last;
};

/* Gives true when no more frames are needed. */
static inline bool python_walk_add(struct python_walk *walk, enum python_role role, void *frame)
{
	if ((role == PYTHON_LIBRARY && walk->last == PYTHON_LIBRARY) || role == PYTHON_SKIPPED)
		return false;
	if (!walk->innermost)
		walk->innermost = frame;
	if (role < PYTHON_USER) {
		if (walk->last == PYTHON_STRING_FUNCTION && !walk->callback)
			walk->callback = walk->candidate;
		walk->candidate = NULL;
		walk->is_importing |= role == PYTHON_IMPORTER;
	} else if (!walk->candidate) {
		/* A callback is the user's only if the user is seen to run strings. */
		if (role == PYTHON_USER)
			walk->callback = NULL;
		walk->candidate = frame;
	}
	walk->last = role;
	return role == PYTHON_USER || role == PYTHON_ROOT;
}

/* Says whether the walk reached the user's code. A string that nothing runs is `python -c`. */
static inline bool python_walk_found_user(const struct python_walk *walk)
{
	return walk->last == PYTHON_USER || walk->last == PYTHON_STRING_TOP_LEVEL;
}

/* The user's frame, or else the innermost. */
static inline void *python_walk_choice(const struct python_walk *walk)
{
	return walk->callback	 ? walk->callback
	       : walk->candidate ? walk->candidate
				 : walk->innermost;
}

/* For a stack that was read while it ran. Without the user's frame, the choice is worth a line only
 * if the walk reached a root and is not in an import. Any other stack is the interpreter starting
 * or ending, or was cut short: a generator that yields is unlinked from its caller. */
static inline bool python_walk_has_line(const struct python_walk *walk)
{
	return python_walk_found_user(walk) || (walk->last == PYTHON_ROOT && !walk->is_importing);
}

#endif
