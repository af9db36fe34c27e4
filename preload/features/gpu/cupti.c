#include "features/gpu/cupti.h"

#include "common/base/count.h"
#include "common/catalog/cuda_abi.h"
#include "features/gpu/capture_state.h"
#include "features/gpu/cupti_flush.h"
#include "features/gpu/cupti_library.h"
#include "features/gpu/device_work.h"
#include "features/gpu/graphs.h"
#include "features/gpu/own_calls.h"
#include "features/gpu/replays.h"
#include "record/load_args.h"
#include "record/recorder.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/modules.h"
#include "writer/definitions.h"

#include <sys/mman.h>
#include <unistd.h>

/* A kill loses up to one buffer for each thread, unless the program has just waited for the
 * device. */
#define BUFFER_SIZE ((size_t)512 << 10)
#define FLUSH_PERIOD_MS 1000
#define MOST_CALLBACK_IDS 4096

static const struct activity {
	int kind;
	enum trace_device_work work;
	uint8_t device;
	uint8_t stream;
	uint8_t correlation;
	uint8_t node;
} activities[] = {
	{ABI_ACTIVITY_CONCURRENT_KERNEL, TRACE_DEVICE_KERNEL, ABI_KERNEL_DEVICE, ABI_KERNEL_STREAM,
	 ABI_KERNEL_CORRELATION, ABI_KERNEL_NODE},
	{ABI_ACTIVITY_MEMCPY, TRACE_DEVICE_COPY, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_MEMORY_CORRELATION, ABI_MEMORY_NODE},
	{ABI_ACTIVITY_PEER_MEMCPY, TRACE_DEVICE_COPY, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_PEER_MEMCPY_CORRELATION, ABI_PEER_MEMCPY_NODE},
	{ABI_ACTIVITY_MEMSET, TRACE_DEVICE_FILL, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_MEMORY_CORRELATION, ABI_MEMORY_NODE},
};

#define ACTIVITIES_END (activities + COUNT(activities))

enum state {
	UNUSED,
	STARTING,
	MEASURING,
	THE_PROGRAMS
};

static enum state state;
static struct cupti cupti;
static void *subscriber;
static pid_t measured_pid;
static bool is_copy_or_fill[MOST_CALLBACK_IDS];
static bool is_graph_launch[MOST_CALLBACK_IDS];
static const char *problem; /* why measuring could not begin, or NULL */

static bool change_state(enum state from, enum state to)
{
	return __atomic_compare_exchange_n(&state, &from, to, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_ACQUIRE);
}

static void report_gap(const char *cause)
{
	static bool reported;

	if (__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
		return;
	message(MESSAGE_WARNING, "%s; going on with host times", cause);
	note_fact("cuda", "device_time_gap", FACT_TEXT, "%s", cause);
}

uint64_t cupti_node_id(uintptr_t node)
{
	uint64_t id;
	bool is_measuring = __atomic_load_n(&state, __ATOMIC_ACQUIRE) == MEASURING;
	return node && is_measuring && cupti.get_node_id(node, &id) == 0 ? id : 0;
}

/* Instantiating a graph clones its nodes too, and kernels are reported under the clones' ids. */
static void on_node_cloned(const char *resource)
{
	const char *graph = READ_AS(const char *, resource + ABI_RESOURCE_DESCRIPTOR);
	uint64_t original = cupti_node_id(READ_AS(uintptr_t, graph + ABI_GRAPH_ORIGINAL_NODE));
	uint64_t clone = cupti_node_id(READ_AS(uintptr_t, graph + ABI_GRAPH_NODE));
	if (!original || !clone)
		return;
	critical_enter();
	graphs_note_clone(original, clone);
	critical_leave();
}

/* The executable graph is a graph launch's first argument. */
static bool is_sure_of_work(uint32_t id, const char *callback, uint32_t correlation)
{
	if (!is_graph_launch[id])
		return !is_copy_or_fill[id] && !cuda_is_capturing();
	const char *arguments = READ_AS(const char *, callback + ABI_CALLBACK_ARGUMENTS);
	return !replay_expect(READ_AS(uintptr_t, arguments), correlation);
}

static void on_driver_call(uint32_t id, const char *bytes)
{
	bool has_entered = READ_AS(int, bytes + ABI_CALLBACK_SITE) == ABI_API_ENTER;
	cupti_note_launch(has_entered);
	uint32_t correlation = READ_AS(uint32_t, bytes + ABI_CALLBACK_CORRELATION);
	if (has_entered)
		call_add_number(is_sure_of_work(id, bytes, correlation) ? TRACE_LAUNCH
									: TRACE_POSSIBLE_LAUNCH,
				correlation);
}

static void on_callback(void *user, int domain, uint32_t id, const void *data)
{
	(void)user;
	if (domain == ABI_DRIVER_API_DOMAIN && id < MOST_CALLBACK_IDS)
		on_driver_call(id, data);
	else if (domain == ABI_RESOURCE_DOMAIN && id == ABI_GRAPH_NODE_CLONED)
		on_node_cloned(data);
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = memory_map(BUFFER_SIZE);
	*size = *buffer ? BUFFER_SIZE : 0;
	*most_records = 0;
}

static uint8_t pageable_ends(const char *copy)
{
	bool from = copy[ABI_MEMCPY_SOURCE_KIND] == ABI_MEMORY_PAGEABLE;
	bool to = copy[ABI_MEMCPY_DESTINATION_KIND] == ABI_MEMORY_PAGEABLE;
	return (from ? TRACE_FROM_PAGEABLE : 0) | (to ? TRACE_TO_PAGEABLE : 0);
}

/* Work that had not finished when its buffer was forced out has no times. */
static void keep_record(const char *record)
{
	const struct activity *activity = activities;
	while (activity < ACTIVITIES_END &&
	       activity->kind != READ_AS(int, record + ABI_ACTIVITY_KIND))
		activity++;
	if (activity == ACTIVITIES_END)
		return;
	uint64_t start = READ_AS(uint64_t, record + ABI_ACTIVITY_START);
	uint64_t end = READ_AS(uint64_t, record + ABI_ACTIVITY_END);
	if (start == 0 || end < start)
		return;
	struct device_work work = {
		.kind = activity->work,
		.correlation = READ_AS(uint32_t, record + activity->correlation),
		.device = READ_AS(uint32_t, record + activity->device),
		.stream = READ_AS(uint32_t, record + activity->stream),
		.start_unix_ns = start,
		.duration_ns = end - start,
		.pageable = activity->kind == ABI_ACTIVITY_MEMCPY ? pageable_ends(record) : 0,
	};
	uint64_t node = READ_AS(uint64_t, record + activity->node);
	if (node)
		replay_credit(&work, node,
			      work.kind == TRACE_DEVICE_KERNEL
				      ? READ_AS(const char *, record + ABI_KERNEL_NAME)
				      : NULL);
	device_work_record(&work);
}

#define BATCH 128

struct batch {
	void *records[BATCH];
	size_t count;
};

static void keep_batch(void *context)
{
	const struct batch *batch = context;
	for (size_t i = 0; i < batch->count; i++)
		keep_record(batch->records[i]);
	if (batch->count < BATCH) {
		device_work_flush();
		replays_flush();
	}
}

/* Never call CUPTI inside the critical section: a thread that holds CUPTI's locks may be waiting to
 * enter it. */
static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	struct batch batch = {.count = BATCH};
	void *record = NULL;
	while (batch.count == BATCH && used > 0) {
		batch.count = 0;
		while (batch.count < BATCH && cupti.next_record(buffer, used, &record) == 0)
			batch.records[batch.count++] = record;
		critical_run(keep_batch, &batch);
	}
	if (buffer)
		munmap(buffer, size);
	size_t dropped = 0;
	if (cupti.count_dropped(context, stream, &dropped) == 0 && dropped > 0)
		report_gap("CUPTI dropped some records of device time");
}

/* CUPTI's names for the driver's functions are their symbols. */
static void enable_launch_callbacks(void)
{
	for (uint32_t id = 1; id < MOST_CALLBACK_IDS; id++) {
		const char *name = NULL;
		if (cupti.get_callback_name(ABI_DRIVER_API_DOMAIN, id, &name) != 0 || !name)
			continue;
		const struct catalog_function *function = catalog_find(name, strlen(name));
		is_copy_or_fill[id] = !strstr(name, "Launch");
		is_graph_launch[id] = strstr(name, "GraphLaunch");
		if (function && (function->flags & CATALOG_DEVICE_WORK))
			cupti.enable_callback(1, subscriber, ABI_DRIVER_API_DOMAIN, id);
	}
}

static void release(void)
{
	cupti_flush_end();
	for (const struct activity *activity = activities; activity < ACTIVITIES_END; activity++)
		cupti.disable_activity(activity->kind);
	cupti.flush_all(ABI_FLUSH_FORCED);
	cupti.set_flush_period(0);
	cupti.unsubscribe(subscriber);
}

static const char *begin_measuring(void)
{
	enable_launch_callbacks();
	cupti.enable_callback(1, subscriber, ABI_RESOURCE_DOMAIN, ABI_GRAPH_NODE_CLONED);
	int status = cupti.register_buffers(lend_buffer, take_buffer);
	for (const struct activity *activity = activities; activity < ACTIVITIES_END && status == 0;
	     activity++)
		status = cupti.enable_activity(activity->kind);
	if (status != 0) {
		release();
		return "CUPTI refused to record activity; it may not support this device";
	}
	cupti.set_flush_period(FLUSH_PERIOD_MS);
	return NULL;
}

static bool subscribe_to(const struct cupti *copy)
{
	cupti = *copy;
	gpu_calls_ignore_from(module_containing((uintptr_t)cupti.subscribe));
	int status = cupti.subscribe(&subscriber, on_callback, NULL);
	if (status == ABI_MULTIPLE_SUBSCRIBERS)
		problem = "another profiler is using CUPTI";
	else if (status != 0)
		problem = "CUPTI could not start; it may not match the driver";
	else
		problem = begin_measuring();
	return status == 0 || status == ABI_MULTIPLE_SUBSCRIBERS;
}

void cupti_start(const struct module *driver, int driver_major)
{
	if (!change_state(UNUSED, STARTING)) {
		report_gap("the program uses CUPTI itself");
		return;
	}
	problem = "CUPTI was not found; put libcupti.so on LD_LIBRARY_PATH or set CUDA_HOME";
	cupti_search(driver, driver_major, subscribe_to);
	if (problem) {
		change_state(STARTING, THE_PROGRAMS);
		report_gap(problem);
		return;
	}
	measured_pid = getpid();
	cupti_flush_begin(cupti.flush_all);
	change_state(STARTING, MEASURING);
	note_fact("cuda", "device_time", FACT_TEXT, "measured by CUPTI");
}

struct rule_value cupti_claimed(const struct rule_call *call, int64_t operand)
{
	(void)call;
	(void)operand;
	if (!change_state(UNUSED, THE_PROGRAMS) && change_state(MEASURING, THE_PROGRAMS) &&
	    getpid() == measured_pid) {
		int mode = capture_mode_relax();
		release();
		capture_mode_restore(mode);
		report_gap("the program has begun to use CUPTI itself");
	}
	return UNKNOWN_VALUE;
}
