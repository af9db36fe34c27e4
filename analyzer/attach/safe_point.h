/* Deciding from a thread's stack whether it can call dlopen and the tracer where it stands. */
#ifndef DIAGTRACE_ATTACH_SAFE_POINT_H
#define DIAGTRACE_ATTACH_SAFE_POINT_H

#include "attach/objects.h"

/* NULL if it can. Otherwise what it is inside, such as "the dynamic loader". */
const char *hazard_in(const struct objects *objects, const struct stack *stack,
		      const struct registers *registers);

#endif
