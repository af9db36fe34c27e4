/* Operands from --data in C: written out if they are small, and else read from the file. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_GIVEN_H
#define DIAGTRACE_BENCH_EMIT_HOST_GIVEN_H

#include "bench/emit/emitter.h"
#include "bench/host/replay.h"

void emit_given(struct emitter *emitter, const struct replay *replay, const struct operand *operand,
		const char *name);

#endif
