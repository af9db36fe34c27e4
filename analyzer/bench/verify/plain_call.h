/* A call restated as ordinary BLAS or LAPACK calls, which any reference library has. */
#ifndef DIAGTRACE_BENCH_VERIFY_PLAIN_CALL_H
#define DIAGTRACE_BENCH_VERIFY_PLAIN_CALL_H

#include "bench/host/replay.h"

/* A batched call becomes the ordinary routine, made once for each member. A product of narrow or
 * packed matrices becomes an ordinary product. */
struct plain_call {
	struct invocation call;
	size_t members;
};

/* `plain` borrows the replay's operands. */
bool plain_call_of(const struct replay *replay, struct plain_call *plain, struct problem *problem);

struct member {
	struct invocation call;
	struct operand operands[CATALOG_MAX_ARGS];
};

/* Makes `member` the call for one member of the batch. */
void take_member(const struct plain_call *plain, size_t index, struct member *member);

#endif
