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
#include <sys/mman.h>

#define JOIN_SLOTS (1U << 18)

static struct shared_stream stream = {.kind = TRACE_CHUNK_DEVICE_WORK};

/* In summary mode, this table joins a launch to its work on the device by CUPTI's correlation
 * number. Either may arrive first. */
static struct joins {
	bool is_finished;
	uint32_t unclaimed_written;
	uint64_t opened;
	struct join {
		struct device_work work; /* with no kind until some has come */
		struct aggregate_entry *entry;
		struct timed_call *call;
		struct join *next; /* in its bucket */
		bool is_awaited;
		bool is_written;
	} slots[JOIN_SLOTS];
	struct join *buckets[JOIN_SLOTS];
} * joins;

static void write_work(const struct device_work *work)
{
	uint8_t payload[8 * VARINT_MAX_SIZE];
	uint8_t *end = varint_put(payload, work->correlation);
	end = varint_put(end, work->duration_ns);
	end = varint_put(end,
			 word_from_signed((int64_t)(work->start_unix_ns - clock_start_unix_ns())));
	end = varint_put(end, work->device);
	end = varint_put(end, work->stream);
	if (work->kernel || work->entry || work->pageable)
		end = varint_put(varint_put(end, work->kernel), work->entry);
	if (work->pageable)
		end = varint_put(end, work->pageable);
	shared_stream_append(&stream, (uint8_t)work->kind, payload, end - payload);
}

static void write_unclaimed(struct join *join)
{
	if (join->work.kind && !join->is_written && joins->unclaimed_written < 2 * JOIN_SLOTS) {
		joins->unclaimed_written++;
		write_work(&join->work);
		join->is_written = true;
	}
}

static struct join **bucket_of(uint32_t correlation)
{
	return &joins->buckets[hash_word(0, correlation) % JOIN_SLOTS];
}

static void vacate(struct join *join)
{
	struct join **link = bucket_of(join->work.correlation);
	while (*link != join)
		link = &(*link)->next;
	*link = join->next;
	write_unclaimed(join);
	timed_call_forget_launch(join->call);
}

/* Slots are reused in a ring, oldest first. Indexing by correlation number would waste most of
 * them, since CUPTI also numbers the many calls that launch nothing. */
static struct join *join_for(uint32_t correlation)
{
	joins = joins ? joins : memory_map_for_this_process(sizeof *joins);
	if (!joins)
		return NULL;
	struct join **bucket = bucket_of(correlation);
	struct join *join = *bucket;
	while (join && join->work.correlation != correlation)
		join = join->next;
	if (join)
		return join;
	join = &joins->slots[joins->opened % JOIN_SLOTS];
	if (joins->opened++ >= JOIN_SLOTS)
		vacate(join);
	*join = (struct join){.work.correlation = correlation, .next = *bucket};
	return *bucket = join;
}

static void add_to_totals(struct join *join, uint64_t ns)
{
	totals_add_device_time(join->entry, ns);
	timed_call_add_work(join->call, ns, join->is_awaited);
	if (join->is_awaited)
		totals_add_launches(join->entry, 0, -1);
	join->is_awaited = false;
}

void device_work_record(const struct device_work *work)
{
	if (trace_file_generation() == 0 || (work->entry && trace_is_summary()))
		return;
	struct join *join = trace_is_summary() ? join_for(work->correlation) : NULL;
	if (join && join->entry)
		add_to_totals(join, work->duration_ns);
	else if (!join || joins->is_finished)
		write_work(work);
	else if (join->work.kind)
		join->work.duration_ns += work->duration_ns;
	else
		join->work = *work;
}

/* Driver calls within one runtime call share its number, and the work counts once. */
static void credit_launch(uint32_t correlation, bool is_awaited, struct aggregate_entry *entry,
			  struct timed_call *call)
{
	struct join *join = join_for(correlation);
	if (!join || join->entry)
		return;
	join->entry = entry;
	join->call = call;
	join->is_awaited = is_awaited;
	timed_call_add_launch(call, is_awaited);
	if (is_awaited)
		totals_add_launches(entry, 1, 1);
	if (join->work.kind)
		add_to_totals(join, join->work.duration_ns);
	join->work.kind = 0;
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

/* A saved record cannot be counted twice: once its launch is in the totals, no record in the file
 * has its correlation number. */
void device_work_save_waiting(void)
{
	for (uint32_t i = 0; joins && i < joins->opened && i < JOIN_SLOTS; i++)
		write_unclaimed(&joins->slots[i]);
	device_work_flush();
}

void device_work_finish(void)
{
	if (!joins)
		return;
	device_work_save_waiting();
	joins->is_finished = true;
}

void device_work_flush(void)
{
	if (is_defined(&stream.generation))
		chunk_seal(&stream.chunk);
}

void device_work_release(void)
{
	shared_stream_release(&stream);
	if (joins)
		munmap(joins, sizeof *joins);
	joins = NULL;
	timed_calls_forget();
}
