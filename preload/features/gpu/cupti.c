#include "features/gpu/cupti.h"

#include "common/base/count.h"
#include "common/catalog/cuda_abi.h"
#include "features/gpu/cupti_flush.h"
#include "features/gpu/cupti_library.h"
#include "features/gpu/device_work.h"
#include "features/gpu/own_calls.h"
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
} activities[] = {
	{ABI_ACTIVITY_CONCURRENT_KERNEL, TRACE_DEVICE_KERNEL, ABI_KERNEL_DEVICE, ABI_KERNEL_STREAM,
	 ABI_KERNEL_CORRELATION},
	{ABI_ACTIVITY_MEMCPY, TRACE_DEVICE_COPY, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_MEMORY_CORRELATION},
	{ABI_ACTIVITY_PEER_MEMCPY, TRACE_DEVICE_COPY, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_PEER_MEMCPY_CORRELATION},
	{ABI_ACTIVITY_MEMSET, TRACE_DEVICE_FILL, ABI_MEMORY_DEVICE, ABI_MEMORY_STREAM,
	 ABI_MEMORY_CORRELATION},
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

static void on_driver_call(void *user, int domain, uint32_t id, const void *data)
{
	(void)user;
	if (domain != ABI_DRIVER_API_DOMAIN || id >= MOST_CALLBACK_IDS)
		return;
	const char *bytes = data;
	bool has_entered = READ_AS(int, bytes + ABI_CALLBACK_SITE) == ABI_API_ENTER;
	cupti_note_launch(has_entered);
	if (has_entered)
		call_add_number(is_copy_or_fill[id] || cuda_is_capturing() ? TRACE_POSSIBLE_LAUNCH
									   : TRACE_LAUNCH,
				READ_AS(uint32_t, bytes + ABI_CALLBACK_CORRELATION));
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
	*buffer = memory_map(BUFFER_SIZE);
	*size = *buffer ? BUFFER_SIZE : 0;
	*most_records = 0;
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
	device_work_record(&(struct device_work){
		.kind = activity->work,
		.correlation = READ_AS(uint32_t, record + activity->correlation),
		.device = READ_AS(uint32_t, record + activity->device),
		.stream = READ_AS(uint32_t, record + activity->stream),
		.start_unix_ns = start,
		.duration_ns = end - start,
	});
}

/* Never call CUPTI inside the critical section: a thread that holds CUPTI's locks may be waiting to
 * enter it. */
static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	enum {
		BATCH = 128
	};
	void *records[BATCH];
	void *record = NULL;
	for (size_t count = BATCH; count == BATCH && used > 0;) {
		for (count = 0; count < BATCH && cupti.next_record(buffer, used, &record) == 0;)
			records[count++] = record;
		critical_enter();
		for (size_t i = 0; i < count; i++)
			keep_record(records[i]);
		if (count < BATCH)
			device_work_flush();
		critical_leave();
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
	int status = cupti.subscribe(&subscriber, on_driver_call, NULL);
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
		release();
		report_gap("the program has begun to use CUPTI itself");
	}
	return UNKNOWN_VALUE;
}
