/* --data: a replay whose operands come from a file. */
#ifndef DIAGTRACE_BENCH_HOST_DATA_H
#define DIAGTRACE_BENCH_HOST_DATA_H

#include "bench/host/replay.h"

/* As replay_build, for settings that have `has_data`. Scalars that the line leaves out come
 * from the file too. */
bool replay_build_with_data(struct replay *replay, const struct call_draft *line,
			    struct replay_settings settings, const char *path,
			    struct problem *problem);

#endif
