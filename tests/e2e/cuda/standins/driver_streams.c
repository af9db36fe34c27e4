/* Streams, launches and events. Work runs at once, unless it is captured. */
#include "driver.h"

#include <cupti_driver_cbid.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EVENTS 8

static const struct observer *_Atomic observer;

/* The device's clock, which advances only when the device works. */
static _Atomic uint64_t busy_ns;
static uint64_t event_times[MAX_EVENTS];

void standin_observe(const struct observer *new_observer)
{
	observer = new_observer;
	driver_is_usable("CUPTI");
}

uint32_t begin_call(uint32_t id, const void *arguments)
{
	static _Atomic uint32_t next_correlation = 1;
	const struct observer *cupti = observer;

	/* The real CUPTI also numbers calls that launch nothing, so its ids have gaps. */
	const char *step = getenv("STANDIN_CORRELATION_STEP");
	uint32_t correlation =
		atomic_fetch_add(&next_correlation, step ? (uint32_t)strtoul(step, NULL, 10) : 1);

	if (cupti)
		cupti->call(id, arguments, correlation, true);
	return correlation;
}

void end_call(uint32_t id, const void *arguments, uint32_t correlation)
{
	const struct observer *cupti = observer;

	if (cupti)
		cupti->call(id, arguments, correlation, false);
}

void run_work(const struct work *work, uint32_t correlation)
{
	const struct observer *cupti = observer;

	busy_ns += work->kernel.duration_ns;
	if (work->kernel.run)
		work->kernel.run(work->parameter);

	struct work scheduled = *work;

	scheduled.start_ns = schedule_work(work);
	if (cupti)
		cupti->work(&scheduled, correlation);
}

void report_clone(const struct work *original, const struct work *clone)
{
	const struct observer *cupti = observer;

	if (cupti)
		cupti->node_cloned(original, clone);
}

CUresult submit(uint32_t id, CUstream stream, struct work *work)
{
	if (!driver_is_usable("work"))
		return CUDA_ERROR_NOT_INITIALIZED;

	uint32_t correlation = begin_call(id, NULL);

	work->stream = (uint32_t)((uintptr_t)stream >> 8);
	if (!capture_work(stream, work))
		run_work(work, correlation);
	end_call(id, NULL, correlation);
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
	return submit(id, stream, &work);
}

#define LAUNCHES(suffix, default_stream) \
	CUresult cuLaunchKernel##suffix(CUfunction function, UNUSED unsigned grid_x, \
					UNUSED unsigned grid_y, UNUSED unsigned grid_z, \
					UNUSED unsigned block_x, UNUSED unsigned block_y, \
					UNUSED unsigned block_z, UNUSED unsigned shared, \
					CUstream stream, void **parameters, void **extra) \
	{ \
		return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel##suffix, function, \
			      stream ? stream : (default_stream), parameters, extra); \
	} \
\
	CUresult cuLaunchKernelEx##suffix(const CUlaunchConfig *config, CUfunction function, \
					  void **parameters, void **extra) \
	{ \
		return config ? launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx##suffix, function, \
				       config->hStream, parameters, extra) \
			      : CUDA_ERROR_INVALID_VALUE; \
	}

LAUNCHES(, NULL)
LAUNCHES(_ptsz, CU_STREAM_PER_THREAD)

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

	bool was_capturing = break_captures();

	finish_work();
	fprintf(stderr, "driver: %s%s\n", function, was_capturing ? " under capture" : "");
	return was_capturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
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

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	if (capture_event(event, stream)) {
		fprintf(stderr, "driver: %s is captured\n", __func__);
		return CUDA_SUCCESS;
	}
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
