/* All that one bench line needs: the call, its operands, and the calls that prepare them. */
#ifndef DIAGTRACE_BENCH_HOST_REPLAY_H
#define DIAGTRACE_BENCH_HOST_REPLAY_H

#include "bench/host/invocation.h"

struct replay_settings {
	uint64_t seed;
	bool guarded;
	bool has_data; /* so no earlier call is needed */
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

/* Works out every argument and every operand's size and contents. It calls the library only to ask
 * for workspace. The replay must be freed even if this fails. */
bool replay_plan(struct replay *replay, const struct call_draft *line,
		 struct replay_settings settings, struct problem *problem);

/* Allocates and fills the operands, and makes the earlier calls. */
bool replay_prepare(struct replay *replay, struct problem *problem);

/* Keeps the operands as they are now, for replay_restore. */
bool replay_save(struct replay *replay, struct problem *problem);

/* Makes the call ready to be made, for the first time or again. */
bool replay_restore(struct replay *replay, struct problem *problem);

void replay_free(struct replay *replay);

#endif
