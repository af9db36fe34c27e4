/* Following the driver's calls that make, change, launch and destroy CUDA graphs. */
#ifndef DIAGTRACE_FEATURES_GPU_GRAPH_CHANGES_H
#define DIAGTRACE_FEATURES_GPU_GRAPH_CHANGES_H

#include "features/gpu/graphs.h"
#include "features/state/rule_value.h"

/* Given a graph_change. It reads the call's arguments by their positions. */
builtin_function cuda_graph;

/* These need the critical section, and give NULL if there is no memory. The first gives an empty
 * graph. The second gives the known one, or else one that is marked as having unseen nodes. */
struct graph *graph_renew(uintptr_t handle);
struct graph *graph_obtain(uintptr_t handle);

#endif
