/* Which BLAS or LAPACK a library is. */
#ifndef DIAGTRACE_SYSINFO_IMPLEMENTATION_H
#define DIAGTRACE_SYSINFO_IMPLEMENTATION_H

#include "base/process.h"
#include "common/catalog/libraries.h"

/* Goes by the version that the library gave, or else its contents, or else its path. NULL if none
 * of them tells. */
const struct implementation *implementation_of(const struct process *process,
					       const struct object_file *library);

static inline bool is_reference(const struct implementation *implementation_or_null)
{
	return implementation_or_null && implementation_or_null->unoptimised;
}

/* NULL if it has none, or is not known. */
static inline const char *thread_variable_of(const struct implementation *implementation_or_null)
{
	return implementation_or_null && implementation_or_null->thread_variable
		       ? catalog_text(implementation_or_null->thread_variable)
		       : NULL;
}

#endif
