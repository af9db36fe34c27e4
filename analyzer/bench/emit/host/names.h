/* The names of a host program's variables. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_NAMES_H
#define DIAGTRACE_BENCH_EMIT_HOST_NAMES_H

#include "bench/host/replay.h"

/* The variable that points to an operand. */
const char *operand_variable(const struct replay *replay, const struct operand *operand);

/* The variable that holds a scalar argument. */
const char *scalar_variable(const struct replay *replay, const struct invocation *invocation,
			    unsigned index);

#endif
