/* Telling the functions that DIAGTRACE_FUNCTIONS names from those of the catalog. */
#ifndef DIAGTRACE_RECORD_NAMED_SPEC_H
#define DIAGTRACE_RECORD_NAMED_SPEC_H

#include "record/arg_spec.h"

/* In a hook, this takes the place of an index in the catalog. Such a hook's entry never changes. */
#define NAMED_FUNCTION UINT16_MAX

/* Such a function's `name` is no offset in the catalog, but this bit and a hash of its symbol. */
#define NAMED_FUNCTION_BIT 0x80000000U

static inline bool is_named_by_user(const struct arg_spec *spec)
{
	return !spec->is_region && (spec->function->name & NAMED_FUNCTION_BIT);
}

#endif
