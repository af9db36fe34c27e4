/* A call restated as ordinary BLAS or LAPACK calls, which any reference library has. */
#ifndef DIAGTRACE_BENCH_VERIFY_PLAIN_CALL_H
#define DIAGTRACE_BENCH_VERIFY_PLAIN_CALL_H

#include "bench/host/replay.h"

/* A call as the reference can make it. For a batch, or a product of narrow or packed factors, that
 * is the ordinary routine, once for each member. */
struct plain_call {
	struct invocation call;
	size_t members;
};

/* It borrows the replay's operands. */
bool plain_call_of(const struct replay *replay, struct plain_call *plain, struct problem *problem);

struct member {
	struct invocation call;
	struct operand operands[CATALOG_MAX_ARGS];
};

/* Narrows a plain call's operands to those of one member. */
void take_member(const struct plain_call *plain, size_t index, struct member *member);

#endif
