/* Tells what a graph of cuDNN's operations computes. */
#ifndef DIAGTRACE_FEATURES_CUDNN_GRAPH_H
#define DIAGTRACE_FEATURES_CUDNN_GRAPH_H

#include "features/state/rule_value.h"

struct graph {
	const uintptr_t *operations;
	int64_t count;
};

/* A text, as description.h has it. It is unknown if an operation was made unseen. */
struct rule_value describe_graph(struct graph graph);

#endif
