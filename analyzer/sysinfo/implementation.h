/* Which BLAS or LAPACK a library is. */
#ifndef DIAGTRACE_SYSINFO_IMPLEMENTATION_H
#define DIAGTRACE_SYSINFO_IMPLEMENTATION_H

#include "base/process.h"

struct implementation {
	const char *name;
	const char *thread_variable; /* NULL for the reference, which has no threads */
	const char *paths; /* a regular expression for all but the end of the file's name */
};

/* By its version, or else its contents, or else its path. NULL if none of them tells. */
const struct implementation *implementation_of(const struct process *process,
					       const struct object_file *library);

static inline bool is_reference(const struct implementation *implementation_or_null)
{
	return implementation_or_null && !implementation_or_null->thread_variable;
}

#endif
