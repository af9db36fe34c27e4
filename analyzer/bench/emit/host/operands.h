/* Allocating and filling the operands in C, to the same bits as operand_fill. */
#ifndef DIAGTRACE_BENCH_EMIT_HOST_OPERANDS_H
#define DIAGTRACE_BENCH_EMIT_HOST_OPERANDS_H

#include "bench/emit/emitter.h"
#include "bench/host/replay.h"

void emit_operands(struct emitter *emitter, const struct replay *replay);

#endif
