/* `graphs WAY ORDER` puts products and a kernel of its own in CUDA graphs, and replays them. It
 * prints how many times the thin product, the square product and its own kernel have run.
 *
 * WAY is one of `ways` below. With `thin` and `square` there is no graph, and one product. */
#include <cublas_v2.h>
#include <cuda.h>
#include <string.h>

#include "kernel_count.h"

#define THIN 8
#define REPLAYS 10

static const char ptx[] = ".version 6.3\n"
			  ".target sm_75\n"
			  ".address_size 64\n"
			  ".visible .entry nothing() { ret; }\n";

struct runs {
	int thin;
	int square;
	int own;
};

static int order;
static CUstream stream;
static cublasHandle_t handle;
static CUfunction kernel;
static double *matrices[3];

static void multiply(CUstream on, int k)
{
	const double one = 1;
	const double zero = 0;

	SUCCEED(cublasSetStream(handle, on));
	SUCCEED(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, order, order, k, &one, matrices[0],
			    order, matrices[1], order, &zero, matrices[2], order));
}

static void begin_capture(void)
{
	SUCCEED(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
}

static CUgraph end_capture(void)
{
	CUgraph graph;

	SUCCEED(cuStreamEndCapture(stream, &graph));
	return graph;
}

/* With the second product 0 there is only one. */
static CUgraph graph_of(int first_k, int second_k)
{
	begin_capture();
	multiply(stream, first_k);
	if (second_k)
		multiply(stream, second_k);
	return end_capture();
}

static CUgraphExec instantiate(CUgraph graph)
{
	CUgraphExec executable;

	SUCCEED(cuGraphInstantiate(&executable, graph, 0));
	return executable;
}

static void replay(CUgraphExec executable)
{
	for (int i = 0; i < REPLAYS; i++)
		SUCCEED(cuGraphLaunch(executable, stream));
}

static struct runs one_thin(void)
{
	multiply(stream, THIN);
	return (struct runs){.thin = 1};
}

static struct runs one_square(void)
{
	multiply(stream, order);
	return (struct runs){.square = 1};
}

static struct runs captured(void)
{
	replay(instantiate(graph_of(THIN, order)));
	return (struct runs){REPLAYS, REPLAYS, 0};
}

static void make_wait(CUstream waiter, CUstream other)
{
	CUevent event;

	SUCCEED(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
	SUCCEED(cuEventRecord(event, other));
	SUCCEED(cuStreamWaitEvent(waiter, event, 0));
}

/* The branches do not overlap, since that would change the products' times. */
static struct runs forked(void)
{
	CUstream branch;

	SUCCEED(cuStreamCreate(&branch, CU_STREAM_NON_BLOCKING));
	begin_capture();
	multiply(stream, THIN);
	make_wait(branch, stream);
	multiply(branch, order);
	make_wait(stream, branch);
	replay(instantiate(end_capture()));
	return (struct runs){REPLAYS, REPLAYS, 0};
}

static struct runs instantiated_twice(void)
{
	CUgraph graph = graph_of(THIN, order);
	CUgraphExec first = instantiate(graph);
	CUgraphExec second = instantiate(graph);

	SUCCEED(cuGraphDestroy(graph));
	replay(first);
	replay(second);
	SUCCEED(cuGraphExecDestroy(first));
	replay(instantiate(graph_of(THIN, 0)));
	return (struct runs){3 * REPLAYS, 2 * REPLAYS, 0};
}

static struct runs cloned(void)
{
	CUgraph clone;

	SUCCEED(cuGraphClone(&clone, graph_of(THIN, order)));
	replay(instantiate(clone));
	return (struct runs){REPLAYS, REPLAYS, 0};
}

static struct runs with_children(void)
{
	CUgraph thin = graph_of(THIN, 0);
	CUgraph parent;
	CUgraphNode nodes[3];

	SUCCEED(cuGraphCreate(&parent, 0));
	SUCCEED(cuGraphAddChildGraphNode(&nodes[0], parent, NULL, 0, thin));
	SUCCEED(cuGraphAddChildGraphNode(&nodes[1], parent, &nodes[0], 1, graph_of(order, 0)));
	SUCCEED(cuGraphAddChildGraphNode(&nodes[2], parent, &nodes[1], 1, thin));
	replay(instantiate(parent));
	return (struct runs){2 * REPLAYS, REPLAYS, 0};
}

/* As llama.cpp does. Swapping the products would change the topology if one had more kernels, so
 * the update gives the same node a slightly different product, which is not counted here. */
static struct runs updated(void)
{
	CUgraphExec executable = instantiate(graph_of(THIN, order));
	CUgraphExecUpdateResultInfo outcome;

	replay(executable);
	SUCCEED(cuGraphExecUpdate(executable, graph_of(THIN + 2, order), &outcome));
	replay(executable);
	return (struct runs){REPLAYS, 2 * REPLAYS, 0};
}

/* As JAX does. */
static struct runs node_by_node(void)
{
	const CUDA_KERNEL_NODE_PARAMS parameters = {kernel, 1, 1, 1, 1, 1, .blockDimZ = 1};
	CUgraph graph = graph_of(THIN, order);
	CUgraphNode nodes[2];

	SUCCEED(cuGraphAddKernelNode(&nodes[0], graph, NULL, 0, &parameters));
	SUCCEED(cuGraphAddKernelNode(&nodes[1], graph, &nodes[0], 1, &parameters));

	CUgraphExec executable = instantiate(graph);

	replay(executable);
	SUCCEED(cuGraphNodeSetEnabled(executable, nodes[1], 0));
	replay(executable);
	return (struct runs){2 * REPLAYS, 2 * REPLAYS, 3 * REPLAYS};
}

static const struct way {
	const char *name;
	struct runs (*run)(void);
} ways[] = {
	{"thin", one_thin},
	{"square", one_square},
	{"captured", captured},
	{"forked", forked},
	{"twice", instantiated_twice},
	{"cloned", cloned},
	{"children", with_children},
	{"updated", updated},
	{"nodes", node_by_node},
	{0},
};

static void start(void)
{
	size_t size = sizeof(double) * (size_t)order * (size_t)order;
	CUdevice device;
	CUcontext context;
	CUmodule module;

	SUCCEED(cuInit(0));
	start_counting();
	SUCCEED(cuDeviceGet(&device, 0));
	SUCCEED(cuDevicePrimaryCtxRetain(&context, device));
	SUCCEED(cuCtxSetCurrent(context));
	SUCCEED(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
	SUCCEED(cublasCreate(&handle));
	SUCCEED(cuModuleLoadData(&module, ptx));
	SUCCEED(cuModuleEnumerateFunctions(&kernel, 1, module));
	for (size_t i = 0; i < 3; i++) {
		SUCCEED(cuMemAlloc((CUdeviceptr *)&matrices[i], size));
		SUCCEED(cuMemsetD8Async((CUdeviceptr)matrices[i], 0, size, stream));
	}
}

int main(int argc, char **argv)
{
	const struct way *way = ways;

	SUCCEED(argc != 3);
	while (way->name && strcmp(way->name, argv[1]) != 0)
		way++;
	order = (int)strtol(argv[2], NULL, 10);
	SUCCEED(!way->name || order <= THIN + 2);
	start();

	struct runs runs = way->run();

	SUCCEED(cuCtxSynchronize());
	write_count();
	printf("%d %d %d\n", runs.thin, runs.square, runs.own);
	return 0;
}
