/* Building a replay from a bench line and the catalog's rules. */
#ifndef DIAGTRACE_BENCH_HOST_BUILD_H
#define DIAGTRACE_BENCH_HOST_BUILD_H

#include "bench/host/replay.h"

/* Works out every argument and every operand's size and contents. It calls the library only to ask
 * for workspace. The replay must be freed even if this fails. */
bool replay_build(struct replay *replay, const struct call_draft *line,
		  struct replay_settings settings, struct problem *problem);

#endif
