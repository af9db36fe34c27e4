#include "record/device_work.h"

#include "common/trace_encoding.h"
#include "record/clock.h"
#include "record/definitions.h"
#include "record/shared_stream.h"

static struct shared_stream stream = {.kind = TRACE_CHUNK_DEVICE_WORK};

void device_work_record(const struct device_work *work)
{
	if (trace_file_generation() == 0)
		return;
	uint8_t payload[5 * VARINT_MAX_SIZE];
	uint8_t *end = varint_put(payload, work->correlation);
	end = varint_put(end, work->duration_ns);
	end = varint_put(end,
			 word_from_signed((int64_t)(work->start_unix_ns - clock_start_unix_ns())));
	end = varint_put(end, work->device);
	end = varint_put(end, work->stream);
	shared_stream_append(&stream, (uint8_t)work->kind, payload, end - payload);
}

void device_work_flush(void)
{
	if (is_defined(&stream.generation))
		chunk_seal(&stream.chunk);
}
