/* Stream capture and graphs. A graph takes the first free slot, so handles are reused. As in the
 * real driver, instantiating a graph or embedding it clones its nodes, and a clone has a new id. An
 * update keeps the ids of the executable graph. Nodes run in the order of their making. */
#include "driver.h"

#include <cupti_driver_cbid.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GRAPHS 16
#define MAX_NODES 2048
#define MAX_CAPTURES 8
#define CONDITIONAL_RUNS 3

struct CUgraphNode_st {
	struct work work; /* first, for the stand-in CUPTI */
	CUgraphNode original;
	CUgraph child;
	unsigned runs;
};

struct CUgraph_st {
	uint32_t id; /* 0 in a free slot */
	CUstream origin;
	bool is_broken;
	size_t count;
	struct CUgraphNode_st nodes[MAX_NODES];
};

static struct CUgraph_st graphs[MAX_GRAPHS];

/* A stream that is being captured, or an event that was recorded on one. */
static struct capture {
	const void *member;
	CUgraph graph;
	CUgraphNode last;
} captures[MAX_CAPTURES];

static CUgraph new_graph(void)
{
	static uint32_t ids;

	CUgraph graph = graphs;

	while (graph->id)
		if (++graph == graphs + MAX_GRAPHS)
			abort();
	graph->id = ++ids;
	graph->count = 0;
	graph->is_broken = false;
	return graph;
}

static CUgraphNode new_node(CUgraph graph, const struct work *work)
{
	if (graph->count == MAX_NODES)
		abort();

	CUgraphNode node = &graph->nodes[graph->count];

	*node = (struct CUgraphNode_st){.work = *work, .runs = 1};
	node->work.node_id = (uint64_t)graph->id << 32 | graph->count++;
	return node;
}

static CUgraph clone_of(CUgraph original)
{
	CUgraph graph = new_graph();

	for (CUgraphNode from = original->nodes; from < original->nodes + original->count; from++) {
		CUgraphNode node = new_node(graph, &from->work);

		node->original = from;
		node->runs = from->runs;
		node->child = from->child ? clone_of(from->child) : NULL;
		report_clone(&from->work, &node->work);
	}
	return graph;
}

static struct capture *capture_of(const void *member)
{
	for (size_t i = 0; i < MAX_CAPTURES; i++)
		if (captures[i].member == member)
			return &captures[i];
	return NULL;
}

static void join(const void *member, CUgraph graph, CUgraphNode last)
{
	struct capture *capture = capture_of(member) ? capture_of(member) : capture_of(NULL);

	if (!capture)
		abort();
	*capture = (struct capture){member, graph, last};
}

bool capture_work(CUstream stream, const struct work *work)
{
	struct capture *capture = stream ? capture_of(stream) : NULL;

	if (capture)
		capture->last = new_node(capture->graph, work);
	return capture;
}

bool capture_event(CUevent event, CUstream stream)
{
	const struct capture *capture = stream ? capture_of(stream) : NULL;

	if (capture)
		join(event, capture->graph, capture->last);
	return capture;
}

bool break_captures(void)
{
	bool has_any = false;

	for (size_t i = 0; i < MAX_CAPTURES; i++)
		if (captures[i].member)
			has_any = captures[i].graph->is_broken = true;
	return has_any;
}

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
	CUstreamCaptureMode earlier = thread_mode;

	thread_mode = *mode;
	*mode = earlier;
	return CUDA_SUCCESS;
}

void standin_make_unsafe_call(void)
{
	if (thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
		break_captures();
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
	if (!stream || !capture_of(stream))
		function(data);
	return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, UNUSED unsigned flags)
{
	const struct capture *capture = capture_of(event);

	if (capture)
		join(stream, capture->graph, capture->last);
	return CUDA_SUCCESS;
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph,
				     UNUSED const CUgraphNode *dependencies,
				     UNUSED const CUgraphEdgeData *edges, UNUSED size_t count,
				     UNUSED CUstreamCaptureMode mode)
{
	if (!stream || capture_of(stream))
		return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
	graph = graph ? graph : new_graph();
	graph->origin = stream;
	join(stream, graph, NULL);
	return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
	return cuStreamBeginCaptureToGraph(stream, NULL, NULL, NULL, 0, mode);
}

CUresult cuStreamBeginCapture_v2_ptsz(CUstream stream, CUstreamCaptureMode mode)
{
	return cuStreamBeginCapture_v2(stream ? stream : CU_STREAM_PER_THREAD, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *captured)
{
	const struct capture *capture = stream ? capture_of(stream) : NULL;

	if (!capture || capture->graph->origin != stream)
		return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;

	CUgraph graph = *captured = capture->graph;

	for (size_t i = 0; i < MAX_CAPTURES; i++)
		if (captures[i].graph == graph)
			captures[i] = (struct capture){0};
	return graph->is_broken ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
				   CUgraph *graph, const CUgraphNode **nodes,
				   const CUgraphEdgeData **edges, size_t *count)
{
	static const CUgraphEdgeData plain_edge;
	const struct capture *capture = stream ? capture_of(stream) : NULL;

	*status = capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
	if (capture) {
		*id = capture->graph->id;
		*graph = capture->graph;
		*nodes = &capture->last;
		*edges = &plain_edge;
		*count = capture->last != NULL;
	}
	return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, UNUSED unsigned flags)
{
	*graph = new_graph();
	return CUDA_SUCCESS;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph original)
{
	*clone = clone_of(original);
	return CUDA_SUCCESS;
}

CUresult cuGraphNodeFindInClone(CUgraphNode *found, CUgraphNode original, CUgraph clone)
{
	for (CUgraphNode node = clone->nodes; node < clone->nodes + clone->count; node++) {
		*found = node;
		if (node->original == original ||
		    (node->child && cuGraphNodeFindInClone(found, original, node->child) == 0))
			return CUDA_SUCCESS;
	}
	return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphDestroy(CUgraph graph)
{
	for (size_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].child)
			cuGraphDestroy(graph->nodes[i].child);
	graph->id = 0;
	return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
	return cuGraphDestroy((CUgraph)executable);
}

static const struct kernel *kernel_of(const CUDA_KERNEL_NODE_PARAMS_v2 *parameters)
{
	return find_kernel(parameters->func ? (void *)parameters->func : (void *)parameters->kern);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph,
				 UNUSED const CUgraphNode *dependencies, UNUSED size_t count,
				 const CUDA_KERNEL_NODE_PARAMS_v2 *parameters)
{
	*node = new_node(graph, &(struct work){WORK_KERNEL, .kernel = *kernel_of(parameters)});
	return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph,
				  UNUSED const CUgraphNode *dependencies, UNUSED size_t count,
				  CUgraph child)
{
	*node = new_node(graph, &(struct work){0});
	(*node)->child = clone_of(child);
	return CUDA_SUCCESS;
}

/* A conditional node here is a loop whose body runs CONDITIONAL_RUNS times. */
CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, UNUSED const CUgraphNode *dependencies,
			   UNUSED const CUgraphEdgeData *edges, UNUSED size_t count,
			   CUgraphNodeParams *parameters)
{
	if (parameters->type == CU_GRAPH_NODE_TYPE_KERNEL)
		return cuGraphAddKernelNode_v2(
			node, graph, NULL, 0,
			&(CUDA_KERNEL_NODE_PARAMS_v2){.func = parameters->kernel.func,
						      .kern = parameters->kernel.kern});
	if (parameters->type == CU_GRAPH_NODE_TYPE_GRAPH) {
		*node = new_node(graph, &(struct work){0});
		(*node)->child = parameters->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE
					 ? parameters->graph.graph
					 : clone_of(parameters->graph.graph);
		return CUDA_SUCCESS;
	}
	if (parameters->type != CU_GRAPH_NODE_TYPE_CONDITIONAL)
		return CUDA_ERROR_NOT_SUPPORTED;
	*node = new_node(graph, &(struct work){0});
	(*node)->child = new_graph();
	(*node)->runs = CONDITIONAL_RUNS;
	parameters->conditional.phGraph_out = &(*node)->child;
	return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *child)
{
	*child = node->child;
	return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
	*count = nodes && *count < graph->count ? *count : graph->count;
	for (size_t i = 0; nodes && i < *count; i++)
		nodes[i] = &graph->nodes[i];
	return CUDA_SUCCESS;
}

CUresult cuGraphDestroyNode(CUgraphNode node)
{
	node->runs = 0;
	return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node,
				       const CUDA_KERNEL_NODE_PARAMS_v2 *parameters)
{
	node->work.kernel = *kernel_of(parameters);
	return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
				     UNUSED unsigned long long flags)
{
	return cuGraphClone((CUgraph *)executable, graph);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
					   const CUDA_KERNEL_NODE_PARAMS_v2 *parameters)
{
	CUresult status = cuGraphNodeFindInClone(&node, node, (CUgraph)executable);

	return status ? status : cuGraphKernelNodeSetParams_v2(node, parameters);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned is_enabled)
{
	CUresult status = cuGraphNodeFindInClone(&node, node, (CUgraph)executable);

	if (status == CUDA_SUCCESS)
		node->runs = is_enabled != 0;
	return status;
}

static CUresult update(CUgraph graph, CUgraph source)
{
	if (graph->count != source->count)
		return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
	for (size_t i = 0; i < graph->count; i++) {
		CUgraphNode node = &graph->nodes[i];
		uint64_t id = node->work.node_id;

		node->work = source->nodes[i].work;
		node->work.node_id = id;
		if (node->child)
			update(node->child, source->nodes[i].child);
	}
	return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph,
			      UNUSED CUgraphExecUpdateResultInfo *outcome)
{
	return update((CUgraph)executable, graph);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child)
{
	CUresult status = cuGraphNodeFindInClone(&node, node, (CUgraph)executable);

	return status ? status : update(node->child, child);
}

static void run_graph(CUgraph graph, uint32_t correlation)
{
	for (CUgraphNode node = graph->nodes; node < graph->nodes + graph->count; node++) {
		for (unsigned i = 0; i < node->runs; i++) {
			if (node->child)
				run_graph(node->child, correlation);
			else
				run_work(&node->work, correlation);
		}
	}
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
	struct {
		CUgraphExec executable;
		CUstream stream;
	} arguments = {executable, stream};
	uint32_t correlation = begin_call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &arguments);
	bool is_valid = executable && ((CUgraph)executable)->id;

	if (is_valid)
		run_graph((CUgraph)executable, correlation);
	end_call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &arguments, correlation);
	return is_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Builds a graph of one kernel, with no call that a tracer can see. */
CUgraphExec standin_unseen_graph(CUfunction function)
{
	CUgraph graph = new_graph();

	new_node(graph, &(struct work){WORK_KERNEL, .kernel = *find_kernel(function)});
	return (CUgraphExec)graph;
}
