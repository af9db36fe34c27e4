/* Streams, launches, events and graph capture. Work runs at once, unless it is captured. */
#include "driver.h"

#include <cupti_driver_cbid.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GRAPH_NODES 16
#define MAX_EVENTS 8

static const struct observer *_Atomic observer;

/* The device's clock, which advances only when the device works. */
static _Atomic uint64_t busy_ns;
static uint64_t event_times[MAX_EVENTS];

static struct {
	CUstream stream; /* null unless capturing */
	bool is_broken;
	size_t count;
	struct work nodes[MAX_GRAPH_NODES];
} graph;

void standin_observe(const struct observer *new_observer)
{
	observer = new_observer;
	driver_is_usable("CUPTI");
}

CUresult submit(uint32_t id, CUstream stream, const struct work *works, size_t count)
{
	static _Atomic uint32_t next_correlation = 1;
	const struct observer *cupti = observer;

	if (!driver_is_usable("work"))
		return CUDA_ERROR_NOT_INITIALIZED;

	/* The real CUPTI also numbers calls that launch nothing, so its ids have gaps. */
	const char *step = getenv("STANDIN_CORRELATION_STEP");
	uint32_t correlation =
		atomic_fetch_add(&next_correlation, step ? (uint32_t)strtoul(step, NULL, 10) : 1);

	if (cupti)
		cupti->call(id, correlation, true);
	for (const struct work *work = works; work < works + count; work++) {
		if (stream && stream == graph.stream) {
			graph.is_broken |= graph.count == MAX_GRAPH_NODES;
			if (!graph.is_broken)
				graph.nodes[graph.count++] = *work;
			continue;
		}
		busy_ns += work->kernel.duration_ns;
		if (work->kernel.run)
			work->kernel.run(work->parameter);
		if (cupti)
			cupti->work(work, correlation);
	}
	if (cupti)
		cupti->call(id, correlation, false);
	return CUDA_SUCCESS;
}

static CUresult launch(uint32_t id, CUfunction function, CUstream stream, void **parameters,
		       void **extra)
{
	const struct kernel *kernel = find_kernel(function);

	if (!kernel)
		return CUDA_ERROR_INVALID_HANDLE;
	if (extra)
		return CUDA_ERROR_INVALID_VALUE;

	struct work work = {.kind = WORK_KERNEL, .kernel = *kernel};

	if (kernel->parameter_size)
		memcpy(work.parameter, parameters[0], kernel->parameter_size);
	return submit(id, stream, &work, 1);
}

#define LAUNCHES(suffix) \
	CUresult cuLaunchKernel##suffix(CUfunction function, UNUSED unsigned grid_x, \
					UNUSED unsigned grid_y, UNUSED unsigned grid_z, \
					UNUSED unsigned block_x, UNUSED unsigned block_y, \
					UNUSED unsigned block_z, UNUSED unsigned shared, \
					CUstream stream, void **parameters, void **extra) \
	{ \
		return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel##suffix, function, stream, \
			      parameters, extra); \
	} \
\
	CUresult cuLaunchKernelEx##suffix(const CUlaunchConfig *config, CUfunction function, \
					  void **parameters, void **extra) \
	{ \
		return config ? launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx##suffix, function, \
				       config->hStream, parameters, extra) \
			      : CUDA_ERROR_INVALID_VALUE; \
	}

LAUNCHES()
LAUNCHES(_ptsz)

CUresult cuStreamCreate(CUstream *stream, UNUSED unsigned flags)
{
	static atomic_uintptr_t next = 0x5100;

	fprintf(stderr, "driver: %s\n", __func__);
	*stream = (CUstream)atomic_fetch_add(&next, 0x100);
	return CUDA_SUCCESS;
}

CUresult wait_for_device(const char *function)
{
	if (!driver_is_usable(function))
		return CUDA_ERROR_NOT_INITIALIZED;
	fprintf(stderr, "driver: %s%s\n", function, graph.stream ? " under capture" : "");
	if (!graph.stream)
		return CUDA_SUCCESS;
	graph.is_broken = true;
	return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

#define WAITS(function, ...) \
	CUresult function(__VA_ARGS__) \
	{ \
		return wait_for_device(__func__); \
	}

WAITS(cuCtxSynchronize, void)
WAITS(cuCtxSynchronize_v2, UNUSED CUcontext context)
WAITS(cuStreamSynchronize, UNUSED CUstream stream)
WAITS(cuStreamSynchronize_ptsz, UNUSED CUstream stream)
WAITS(cuStreamQuery, UNUSED CUstream stream)

CUresult cuEventQuery(UNUSED CUevent event)
{
	CUresult status = wait_for_device(__func__);

	return status == CUDA_SUCCESS ? CUDA_ERROR_NOT_READY : status;
}

/* Under capture a real event would become part of the program's graph. */
CUresult cuEventRecord(CUevent event, UNUSED CUstream stream)
{
	if ((uintptr_t)event - (uintptr_t)event_times < sizeof(event_times))
		*(uint64_t *)event = busy_ns;
	return wait_for_device(__func__);
}

/* STANDIN_FAULT pretends that a kernel has faulted. */
CUresult cuEventSynchronize(UNUSED CUevent event)
{
	return getenv("STANDIN_FAULT") ? CUDA_ERROR_ILLEGAL_ADDRESS : wait_for_device(__func__);
}

CUresult cuEventCreate(CUevent *event, UNUSED unsigned flags)
{
	static size_t count;

	if (count == MAX_EVENTS)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*event = (CUevent)&event_times[count++];
	return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime_v2(float *ms, CUevent start, CUevent stop)
{
	*ms = (float)(*(uint64_t *)stop - *(uint64_t *)start) / 1e6F;
	return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent stop)
{
	return cuEventElapsedTime_v2(ms, start, stop);
}

CUresult cuGetErrorName(CUresult status, const char **name)
{
	*name = status == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
	return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, UNUSED CUstreamCaptureMode mode)
{
	if (!stream || graph.stream)
		return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
	graph.stream = stream;
	graph.is_broken = false;
	graph.count = 0;
	return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *captured)
{
	if (stream != graph.stream)
		return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
	graph.stream = NULL;
	*captured = (CUgraph)&graph;
	return graph.is_broken ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph captured,
				     UNUSED unsigned long long flags)
{
	*executable = (CUgraphExec)captured;
	return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
	if (executable != (CUgraphExec)&graph)
		return CUDA_ERROR_INVALID_VALUE;
	return submit(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, stream, graph.nodes, graph.count);
}
