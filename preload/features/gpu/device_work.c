#include "features/gpu/device_work.h"

#include "common/base/hash.h"
#include "common/format/trace_encoding.h"
#include "features/gpu/timed_calls.h"
#include "record/summary/launches.h"
#include "record/summary/totals.h"
#include "record/thread.h"
#include "runtime/clock.h"
#include "runtime/memory.h"
#include "writer/definitions.h"
#include "writer/shared_stream.h"
#include <string.h>

#define MEETING_PLACES (1U << 18)

static struct shared_stream stream = {.kind = TRACE_CHUNK_DEVICE_WORK};

/* In a summary, a launch and its work wait here for each other. Either may come first. */
static struct meetings {
	bool is_finished;
	uint32_t unclaimed_written;
	uint64_t opened;
	struct meeting {
		struct device_work work; /* with no kind until some has come */
		struct aggregate_entry *entry;
		struct timed_call *call;
		struct meeting *next; /* in its bucket */
		bool is_awaited;
		bool is_written;
	} places[MEETING_PLACES];
	struct meeting *buckets[MEETING_PLACES];
} * meetings;

static void write_work(const struct device_work *work)
{
	uint8_t payload[5 * VARINT_MAX_SIZE];
	uint8_t *end = varint_put(payload, work->correlation);
	end = varint_put(end, work->duration_ns);
	end = varint_put(end,
			 word_from_signed((int64_t)(work->start_unix_ns - clock_start_unix_ns())));
	end = varint_put(end, work->device);
	end = varint_put(end, work->stream);
	shared_stream_append(&stream, (uint8_t)work->kind, payload, end - payload);
}

static void write_unclaimed(struct meeting *meeting)
{
	if (meeting->work.kind && !meeting->is_written &&
	    meetings->unclaimed_written < 2 * MEETING_PLACES) {
		meetings->unclaimed_written++;
		write_work(&meeting->work);
		meeting->is_written = true;
	}
}

static struct meeting **bucket_of(uint32_t correlation)
{
	return &meetings->buckets[hash_word(0, correlation) % MEETING_PLACES];
}

static void vacate(struct meeting *meeting)
{
	struct meeting **link = bucket_of(meeting->work.correlation);
	while (*link != meeting)
		link = &(*link)->next;
	*link = meeting->next;
	write_unclaimed(meeting);
	timed_call_forget_launch(meeting->call);
}

/* Places are taken in turn and not by number, since CUPTI also numbers the many calls that launch
 * nothing. */
static struct meeting *meeting_for(uint32_t correlation)
{
	meetings = meetings ? meetings : memory_map_for_this_process(sizeof *meetings);
	if (!meetings)
		return NULL;
	struct meeting **bucket = bucket_of(correlation);
	struct meeting *meeting = *bucket;
	while (meeting && meeting->work.correlation != correlation)
		meeting = meeting->next;
	if (meeting)
		return meeting;
	meeting = &meetings->places[meetings->opened % MEETING_PLACES];
	if (meetings->opened++ >= MEETING_PLACES)
		vacate(meeting);
	*meeting = (struct meeting){.work.correlation = correlation, .next = *bucket};
	return *bucket = meeting;
}

static void add_to_totals(struct meeting *meeting, uint64_t ns)
{
	totals_add_device_time(meeting->entry, ns);
	timed_call_add_work(meeting->call, ns, meeting->is_awaited);
	if (meeting->is_awaited)
		totals_add_launches(meeting->entry, 0, -1);
	meeting->is_awaited = false;
}

void device_work_record(const struct device_work *work)
{
	if (trace_file_generation() == 0)
		return;
	struct meeting *meeting = trace_is_summary() ? meeting_for(work->correlation) : NULL;
	if (meeting && meeting->entry)
		add_to_totals(meeting, work->duration_ns);
	else if (!meeting || meetings->is_finished)
		write_work(work);
	else if (meeting->work.kind)
		meeting->work.duration_ns += work->duration_ns;
	else
		meeting->work = *work;
}

/* Driver calls within one runtime call share its number, and the work counts once. */
static void credit_launch(uint32_t correlation, bool is_awaited, struct aggregate_entry *entry,
			  struct timed_call *call)
{
	struct meeting *meeting = meeting_for(correlation);
	if (!meeting || meeting->entry)
		return;
	meeting->entry = entry;
	meeting->call = call;
	meeting->is_awaited = is_awaited;
	timed_call_add_launch(call, is_awaited);
	if (is_awaited)
		totals_add_launches(entry, 1, 1);
	if (meeting->work.kind)
		add_to_totals(meeting, meeting->work.duration_ns);
	meeting->work.kind = 0;
}

/* Only a function with a count of operations can have a rate. */
static struct timed_call *open_call(const struct arg_spec *spec, struct timed_call *caller)
{
	return spec->is_gpu && spec->function->flops != CATALOG_NO_EXPRESSION
		       ? timed_call_open(caller)
		       : NULL;
}

const char *device_time_parse(const char *value)
{
	static const struct launch_handler handler = {open_call, timed_call_close, credit_launch};
	if (strcmp(value, "1") == 0)
		launch_handler = &handler;
	return launch_handler || strcmp(value, "0") == 0 ? NULL : "expected 0 or 1; using 0";
}

bool device_time_is_wanted(void)
{
	return launch_handler != NULL;
}

void device_work_claim_soon(void)
{
	struct thread *self = this_thread;
	if (self && self->summary && !self->busy)
		self->limit = NULL;
}

/* Once its launch has been added up, nothing refers to such a record. */
void device_work_save_waiting(void)
{
	for (uint32_t i = 0; meetings && i < meetings->opened && i < MEETING_PLACES; i++)
		write_unclaimed(&meetings->places[i]);
	device_work_flush();
}

void device_work_finish(void)
{
	if (!meetings)
		return;
	device_work_save_waiting();
	meetings->is_finished = true;
}

void device_work_flush(void)
{
	if (is_defined(&stream.generation))
		chunk_seal(&stream.chunk);
}
