/* Steps that build, change and launch graphs. They work on one of several numbered graphs and one
 * of several executable graphs, which the steps `graph` and `executable` choose. */
#include "cuda_steps.h"

#include <diagtrace.h>
#include <dlfcn.h>
#include <sys/resource.h>

#define MOST_GRAPHS 4

CUresult cuStreamBeginCapture_v2_ptsz(CUstream, CUstreamCaptureMode);
CUgraphExec standin_unseen_graph(CUfunction function);

static CUgraph graphs[MOST_GRAPHS];
static CUgraphExec executables[MOST_GRAPHS];
static CUgraph *graph = graphs;
static CUgraphExec *executable = executables;
static CUgraphNode node; /* the last that was added */

STEP(choose_graph)
{
	graph = &graphs[number(operand)];
}

STEP(choose_executable)
{
	executable = &executables[number(operand)];
}

STEP(begin_capture)
{
	SUCCEED(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
}

STEP(capture_into)
{
	SUCCEED(cuStreamBeginCaptureToGraph(stream, *graph, NULL, NULL, 0,
					    CU_STREAM_CAPTURE_MODE_GLOBAL));
}

/* Leaves `stream` null, which the step `launch_ptsz` takes for the thread's own. */
STEP(capture_per_thread)
{
	stream = NULL;
	SUCCEED(cuStreamBeginCapture_v2_ptsz(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
}

STEP(finish_capture)
{
	SUCCEED(cuStreamEndCapture(stream ? stream : CU_STREAM_PER_THREAD, graph));
}

STEP(instantiate)
{
	SUCCEED(cuGraphInstantiate(executable, *graph, 0));
}

STEP(end_capture)
{
	printf("captured %d\n", cuStreamEndCapture(stream, graph));
	instantiate("");
}

STEP(replay)
{
	for (int count = *operand ? number(operand) : 1; count > 0; count--)
		SUCCEED(cuGraphLaunch(*executable, stream));
}

STEP(replay_badly)
{
	REQUIRE(cuGraphLaunch(*executable, stream) != CUDA_SUCCESS);
}

/* Changes to the other of two streams. With the operand `wait`, that waits for this one. */
STEP(switch_stream)
{
	static CUstream other;
	static CUevent event;
	CUstream first = stream;

	if (!other) {
		SUCCEED(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
		SUCCEED(cuEventCreate(&event, 0));
	}
	if (*operand) {
		SUCCEED(cuEventRecord(event, first));
		SUCCEED(cuStreamWaitEvent(other, event, 0));
	}
	stream = other;
	other = first;
}

STEP(create_graph)
{
	SUCCEED(cuGraphCreate(graph, 0));
}

STEP(clone_graph)
{
	CUgraph original = graphs[number(operand)];

	SUCCEED(cuGraphClone(graph, original));
	if (node)
		SUCCEED(cuGraphNodeFindInClone(&node, node, *graph));
}

STEP(destroy_graph)
{
	SUCCEED(cuGraphDestroy(*graph));
}

STEP(destroy_executable)
{
	SUCCEED(cuGraphExecDestroy(*executable));
}

STEP(update)
{
	CUgraphExecUpdateResultInfo outcome;

	printf("updated %d\n", cuGraphExecUpdate(*executable, *graph, &outcome));
}

STEP(add_kernel)
{
	SUCCEED(cuGraphAddKernelNode(&node, *graph, NULL, 0,
				     &(CUDA_KERNEL_NODE_PARAMS){.func = function}));
}

STEP(add_any_node)
{
	CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_KERNEL,
					.kernel.kern = (CUkernel)function};

	SUCCEED(cuGraphAddNode(&node, *graph, NULL, NULL, 0, &parameters));
}

/* The loop's body becomes the graph that the operand names. */
STEP(add_loop)
{
	CUgraphNodeParams parameters = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};

	SUCCEED(cuGraphAddNode(&node, *graph, NULL, NULL, 0, &parameters));
	graphs[number(operand)] = parameters.conditional.phGraph_out[0];
}

STEP(add_child)
{
	SUCCEED(cuGraphAddChildGraphNode(&node, *graph, NULL, 0, graphs[number(operand)]));
}

STEP(move_child)
{
	CUgraphNode parent;
	CUgraphNodeParams parameters = {
		CU_GRAPH_NODE_TYPE_GRAPH,
		.graph = {graphs[number(operand)], CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE}};

	SUCCEED(cuGraphAddNode(&parent, *graph, NULL, NULL, 0, &parameters));
}

/* The last node's graph becomes the one that the operand names, and its first node the last. */
STEP(open_child)
{
	size_t count = 1;

	SUCCEED(cuGraphChildGraphNodeGetGraph(node, &graphs[number(operand)]));
	SUCCEED(cuGraphGetNodes(graphs[number(operand)], &node, &count));
}

STEP(end_no_capture)
{
	CUstream other;
	CUgraph none;

	SUCCEED(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
	REQUIRE(cuStreamEndCapture(other, &none) != CUDA_SUCCESS);
}

STEP(host_function)
{
	SUCCEED(cuLaunchHostFunc(stream, free, NULL));
}

/* Given the path of the stand-in NCCL, whose collectives launch nothing, as in a group. */
STEP(all_reduce)
{
	int (*reduce)(void *sent, void *received, size_t count, int type, int operation, void *comm,
		      CUstream) = dlsym(dlopen(operand, RTLD_NOW), "ncclAllReduce");

	SUCCEED(reduce(on_device->a, on_device->c, 8, 0, 0, NULL, stream));
}

STEP(print_mode)
{
	CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

	SUCCEED(cuThreadExchangeStreamCaptureMode(&mode));
	printf("mode %d\n", mode);
}

/* Launches a new executable graph each time, and prints the peak memory in KiB. */
STEP(churn)
{
	struct rusage usage;

	for (int count = number(operand); count > 0; count--) {
		instantiate("");
		replay("");
		destroy_executable("");
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("peak %ld\n", usage.ru_maxrss);
}

STEP(set_child)
{
	SUCCEED(cuGraphExecChildGraphNodeSetParams(*executable, node, graphs[number(operand)]));
}

STEP(set_kernel)
{
	SUCCEED(cuGraphKernelNodeSetParams(node, &(CUDA_KERNEL_NODE_PARAMS){.func = function}));
}

STEP(set_executable_kernel)
{
	SUCCEED(cuGraphExecKernelNodeSetParams(*executable, node,
					       &(CUDA_KERNEL_NODE_PARAMS){.func = function}));
}

STEP(enable_node)
{
	SUCCEED(cuGraphNodeSetEnabled(*executable, node, (unsigned)number(operand)));
}

STEP(destroy_node)
{
	SUCCEED(cuGraphDestroyNode(node));
}

STEP(unseen_graph)
{
	*executable = standin_unseen_graph(function);
}

STEP(pause_recording)
{
	diagtrace_pause();
}

STEP(resume_recording)
{
	diagtrace_resume();
}

STEP(begin_region)
{
	diagtrace_region_begin(operand);
}

STEP(end_region)
{
	diagtrace_region_end();
}

STEP(fill)
{
	SUCCEED(cuMemsetD8Async((CUdeviceptr)on_device->c, 0, 512, stream));
}

const struct step graph_steps[] = {
	{"graph", choose_graph},
	{"executable", choose_executable},
	{"capture", begin_capture},
	{"capture_into", capture_into},
	{"capture_ptsz", capture_per_thread},
	{"finish_capture", finish_capture},
	{"instantiate", instantiate},
	{"end_capture", end_capture},
	{"replay", replay},
	{"replay_badly", replay_badly},
	{"switch", switch_stream},
	{"create_graph", create_graph},
	{"clone", clone_graph},
	{"destroy_graph", destroy_graph},
	{"destroy_executable", destroy_executable},
	{"update", update},
	{"add_kernel", add_kernel},
	{"add_any_node", add_any_node},
	{"add_loop", add_loop},
	{"add_child", add_child},
	{"move_child", move_child},
	{"open_child", open_child},
	{"end_no_capture", end_no_capture},
	{"host_function", host_function},
	{"all_reduce", all_reduce},
	{"capture_mode", print_mode},
	{"churn", churn},
	{"set_child", set_child},
	{"set_kernel", set_kernel},
	{"set_executable_kernel", set_executable_kernel},
	{"enable", enable_node},
	{"destroy_node", destroy_node},
	{"unseen_graph", unseen_graph},
	{"pause", pause_recording},
	{"resume", resume_recording},
	{"region", begin_region},
	{"end_region", end_region},
	{"fill", fill},
	{0},
};
