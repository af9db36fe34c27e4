/* The totals of what CUDA graphs have replayed. They have a stream of their own, which is the same
 * in a full trace and in a summary. */
#ifndef DIAGTRACE_FEATURES_GPU_REPLAYS_H
#define DIAGTRACE_FEATURES_GPU_REPLAYS_H

#include "features/gpu/device_work.h"

/* These two take the critical section themselves. The first is for a launch that CUPTI has just
 * numbered, and says whether its kernels will be timed here and not in the launch. The second is
 * for one that has succeeded, and is given the section for facts about graphs. */
bool replay_expect(uintptr_t executable, uint32_t correlation);
void replay_count(uintptr_t executable, const char *section);

/* The rest need the critical section, and this one a spare stack. Credits the work of a graph's
 * node, and sets its kernel and entry if it can. `name` is NULL for a copy or a fill. */
void replay_credit(struct device_work *work, uint64_t node_id, const char *name);

/* Writes what has changed, if the file is buffered. */
void replays_flush(void);
void replays_seal(void);

/* A span inside another trace takes the chunks that are opened during it. So after a checkpoint,
 * replays count in new ones. */
void replays_checkpoint(void);

/* At the end of a span. */
void replays_release(void);

#endif
