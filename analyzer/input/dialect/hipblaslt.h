#ifndef DIAGTRACE_DIALECT_HIPBLASLT_H
#define DIAGTRACE_DIALECT_HIPBLASLT_H

#include "common/call_draft.h"

/* The same for a product's trace, bench and profile lines. */
uint64_t hipblaslt_twin_key(const struct call_draft *draft);

#endif
