/* A host bench line as data: the timed call, its operands, and the earlier calls that prepare them.
 * The same replay is either run or written out as C. */
#ifndef DIAGTRACE_BENCH_HOST_REPLAY_H
#define DIAGTRACE_BENCH_HOST_REPLAY_H

#include "bench/host/invocation.h"

struct replay_settings {
	uint64_t seed;
	bool guarded;
	bool has_data; /* operands come from a file, so none needs preparing */
};

struct replay {
	struct replay_settings settings;
	struct invocation *call;
	struct invocation **earlier; /* in the order in which they are made */
	size_t earlier_count;
	struct operand **operands; /* in the order in which they are filled */
	size_t operand_count;
	/* A bit for each input word that the line did not give. */
	uint64_t defaulted;
	uint64_t queried;
};

/* The earlier calls in order, and at `earlier_count` the timed one. */
static inline const struct invocation *nth_call(const struct replay *replay, size_t index)
{
	return index < replay->earlier_count ? replay->earlier[index] : replay->call;
}

/* Allocates and fills the operands, and makes the earlier calls. */
bool replay_prepare(struct replay *replay, struct problem *problem);

/* Keeps the operands as they are now, for replay_restore. */
bool replay_save(struct replay *replay, struct problem *problem);

/* Restores the saved operands and the scalar arguments. Call it before every timed call. */
bool replay_restore(struct replay *replay, struct problem *problem);

void replay_free(struct replay *replay);

#endif
