/* Prototypes, scalar arguments and calls in C. They must pass what invocation_load passes. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_CALLS_H
#define DIAGTRACE_BENCH_EMIT_HOST_CALLS_H

#include "bench/emit/emitter.h"
#include "bench/host/replay.h"

/* One for each distinct function among the calls. */
void print_prototypes(FILE *out, struct emitter *emitter, const struct replay *replay);

/* Declares a call's scalar arguments and its result. */
void emit_scalars(struct emitter *emitter, const struct replay *replay,
		  const struct invocation *invocation);

/* Resets the scalars that the timed call both reads and writes. */
void emit_updated_scalars(struct emitter *emitter, const struct replay *replay);

void emit_call(struct emitter *emitter, const struct replay *replay,
	       const struct invocation *invocation);

/* Allocates an operand with the size that its library gives where the program runs. */
void emit_sized_allocation(struct emitter *emitter, const struct replay *replay,
			   const struct operand *operand);

/* Prints the timed call's scalar outputs and its result. */
void emit_outputs(struct emitter *emitter, const struct replay *replay);

#endif
