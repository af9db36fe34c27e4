/* The stand-in CUPTI's activity records. As documented for the real one, a worker thread delivers
 * only buffers that are full and complete, a flush only complete ones, and a forced flush all.
 * STANDIN_RECORD_LIMIT is the number of records after which the rest are dropped.
 * With STANDIN_HANG, a kernel that never finishes blocks its launch, which keeps the lock and
 * sends SIGUSR1 to the main thread. */
#include "cupti_shared.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct buffer {
	struct buffer *next;
	uint8_t *bytes;
	size_t size;
	size_t used;
	bool is_full;
	bool is_incomplete;
};

union record {
	CUpti_ActivityKernel10 kernel;
	CUpti_ActivityMemcpy6 copy;
	CUpti_ActivityMemcpyPtoP4 peer_copy;
	CUpti_ActivityMemset4 fill;
	CUpti_Activity any;
};

/* Held during a delivery, so that a flush waits for the worker. It is taken before `lock`. */
static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t buffer_filled = PTHREAD_COND_INITIALIZER;
static bool worker_has_work;
static struct buffer *buffers; /* the newest first */
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static uint64_t device_clock = UINT64_C(1700000000000000000);
static size_t records_left = SIZE_MAX;
static size_t dropped_records;

static size_t record_size(CUpti_ActivityKind kind)
{
	switch (kind) {
	case CUPTI_ACTIVITY_KIND_MEMCPY:
		return sizeof(CUpti_ActivityMemcpy6);
	case CUPTI_ACTIVITY_KIND_MEMCPY2:
		return sizeof(CUpti_ActivityMemcpyPtoP4);
	case CUPTI_ACTIVITY_KIND_MEMSET:
		return sizeof(CUpti_ActivityMemset4);
	default:
		return sizeof(CUpti_ActivityKernel10);
	}
}

static uint8_t memory_kind(bool is_pageable)
{
	return is_pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
			   : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
}

static union record describe(const struct work *work, uint32_t correlation)
{
	uint64_t start = work->start_ns ? work->start_ns : device_clock + 333;
	uint64_t end = work->kernel.duration_ns == NEVER_FINISHES
			       ? CUPTI_TIMESTAMP_UNKNOWN
			       : start + work->kernel.duration_ns;
	union record record;

	device_clock = start + work->kernel.duration_ns;
	/* A field read at a wrong offset must not pass for a plausible zero. */
	memset(&record, 0x5a, sizeof(record));
#define FILL_IN(member, activity) \
	(record.member.kind = CUPTI_ACTIVITY_KIND_##activity, record.member.start = start, \
	 record.member.end = end, record.member.correlationId = correlation, \
	 record.member.streamId = work->stream, record.member.graphNodeId = work->node_id, \
	 record.member.deviceId = 0)
	switch (work->kind) {
	case WORK_KERNEL:
		FILL_IN(kernel, CONCURRENT_KERNEL);
		record.kernel.name = work->kernel.name;
		break;
	case WORK_COPY:
		FILL_IN(copy, MEMCPY);
		record.copy.srcKind = memory_kind(work->is_from_pageable);
		record.copy.dstKind = memory_kind(work->is_to_pageable);
		break;
	case WORK_PEER_COPY:
		FILL_IN(peer_copy, MEMCPY2);
		break;
	case WORK_FILL:
		FILL_IN(fill, MEMSET);
		break;
	}
	return record;
}

static struct buffer *buffer_with_room(size_t size)
{
	if (buffers && !buffers->is_full) {
		if (buffers->used + size <= buffers->size)
			return buffers;
		buffers->is_full = worker_has_work = true;
		pthread_cond_signal(&buffer_filled);
	}

	struct buffer fresh = {.next = buffers};
	size_t max_records = 0;

	request_buffer(&fresh.bytes, &fresh.size, &max_records);
	if (!fresh.bytes || fresh.size < size)
		return NULL;
	if ((uintptr_t)fresh.bytes % ACTIVITY_RECORD_ALIGNMENT != 0)
		fprintf(stderr, "cupti: a buffer is not aligned\n");
	buffers = malloc(sizeof(*buffers));
	if (!buffers)
		abort();
	*buffers = fresh;
	return buffers;
}

void record_work(const struct work *work, uint32_t correlation)
{
	pthread_mutex_lock(&lock);

	union record record = describe(work, correlation);
	size_t size = record_size(record.any.kind);

	while (work->kernel.duration_ns == NEVER_FINISHES && getenv("STANDIN_HANG")) {
		tgkill(getpid(), getpid(), SIGUSR1);
		sleep(1000);
	}
	if (is_enabled[record.any.kind] && request_buffer) {
		struct buffer *buffer = records_left > 0 ? buffer_with_room(size) : NULL;

		if (buffer) {
			memcpy(buffer->bytes + buffer->used, &record, size);
			buffer->used += size;
			buffer->is_incomplete |= work->kernel.duration_ns == NEVER_FINISHES;
			records_left--;
		} else {
			dropped_records++;
		}
	}
	pthread_mutex_unlock(&lock);
}

static void deliver(bool partial_too, bool incomplete_too)
{
	struct buffer *ready = NULL;

	pthread_mutex_lock(&delivery_lock);
	pthread_mutex_lock(&lock);
	for (struct buffer **link = &buffers; *link;) {
		struct buffer *buffer = *link;

		if ((buffer->is_full || partial_too) &&
		    (!buffer->is_incomplete || incomplete_too)) {
			*link = buffer->next;
			buffer->next = ready;
			ready = buffer;
		} else {
			link = &buffer->next;
		}
	}

	CUpti_BuffersCallbackCompleteFunc complete = complete_buffer;

	pthread_mutex_unlock(&lock);
	while (ready) {
		struct buffer *buffer = ready;

		ready = buffer->next;
		complete(NULL, 0, buffer->bytes, buffer->size, buffer->used);
		free(buffer);
	}
	pthread_mutex_unlock(&delivery_lock);
}

static void *work_in_background(UNUSED void *nothing)
{
	for (;;) {
		pthread_mutex_lock(&lock);
		while (!worker_has_work)
			pthread_cond_wait(&buffer_filled, &lock);
		worker_has_work = false;
		pthread_mutex_unlock(&lock);
		deliver(false, false);
	}
	return NULL;
}

/* A second caller replaces the first, and inherits any buffers that it left. */
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
					   CUpti_BuffersCallbackCompleteFunc complete)
{
	const char *limit = getenv("STANDIN_RECORD_LIMIT");
	pthread_t worker;

	if (!request || !complete)
		return CUPTI_ERROR_INVALID_PARAMETER;
	if (!cupti_is_usable(__func__))
		return CUPTI_ERROR_NOT_INITIALIZED;
	pthread_mutex_lock(&lock);
	if (!request_buffer && pthread_create(&worker, NULL, work_in_background, NULL) != 0)
		abort();
	if (limit)
		records_left = strtoul(limit, NULL, 10);
	request_buffer = request;
	complete_buffer = complete;
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

/* The real one keeps its records in buffers that it allocates from the driver. */
static void change_device_buffers(void)
{
	__typeof__(standin_make_unsafe_call) *allocate =
		dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_make_unsafe_call");

	allocate();
}

static CUptiResult set_enabled(const char *function, CUpti_ActivityKind kind, bool value)
{
	if (!cupti_is_usable(function))
		return CUPTI_ERROR_NOT_INITIALIZED;
	if (kind >= CUPTI_ACTIVITY_KIND_COUNT)
		return CUPTI_ERROR_INVALID_KIND;
	if (kind == CUPTI_ACTIVITY_KIND_KERNEL)
		fprintf(stderr, "cupti: this kind of record makes kernels run one at a time\n");
	change_device_buffers();
	pthread_mutex_lock(&lock);
	is_enabled[kind] = value;
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
	return set_enabled(__func__, kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
	return set_enabled(__func__, kind, false);
}

/* The header calls a change in the middle of a session undefined. */
CUptiResult cuptiActivitySetAttribute(UNUSED CUpti_ActivityAttribute attribute, UNUSED size_t *size,
				      UNUSED void *value)
{
	pthread_mutex_lock(&lock);
	if (memchr(is_enabled, true, sizeof(is_enabled)))
		fprintf(stderr, "cupti: an attribute is set while records are on\n");
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(UNUSED uint32_t milliseconds)
{
	return cupti_is_usable(__func__) ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_INITIALIZED;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
	if (!cupti_is_usable(__func__))
		return CUPTI_ERROR_NOT_INITIALIZED;
	if (!complete_buffer)
		return CUPTI_ERROR_INVALID_OPERATION;
	deliver(true, flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
	uint8_t *next = *record ? (uint8_t *)*record + record_size((*record)->kind) : buffer;

	if (next >= buffer + used)
		return CUPTI_ERROR_MAX_LIMIT_REACHED;
	*record = (CUpti_Activity *)next;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *id)
{
	if (!node)
		return CUPTI_ERROR_INVALID_PARAMETER;
	*id = ((const struct work *)node)->node_id;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(UNUSED CUcontext context, UNUSED uint32_t stream,
					      size_t *dropped)
{
	pthread_mutex_lock(&lock);
	*dropped = dropped_records;
	dropped_records = 0;
	pthread_mutex_unlock(&lock);
	return CUPTI_SUCCESS;
}
