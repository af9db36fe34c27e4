/* A damaged chunk of any kind costs only what it holds, and the loss is reported. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/base/memstream.h"
#include "common/format/trace_encoding.h"
#include "seeded.h"
#include "trace_support.h"

enum part {
	FACTS,
	FIRST_CALLS,
	LAST_CALLS,
	CALLER_TOTALS,
	CALLEE_TOTALS,
	LAST_TOTALS,
	DOUBLE_BUFFER,
	OTHER_THREAD,
	FIRST_WORK,
	LAST_WORK,
	PART_COUNT,
};

/* What was read from each part: calls whose first input is its number, facts, or device time. */
static uint64_t amounts[PART_COUNT];
static const uint64_t whole[PART_COUNT] = {1, 3, 3, 20, 30, 40, 3, 3, 100, 10000};
static size_t offsets[PART_COUNT];

static void add_three_calls(struct builder *trace, enum part part)
{
	offsets[part] = trace->size - TRACE_BLOCK_SIZE;
	for (int i = 0; i < 3; i++)
		leaf(trace, trace->now + 5, trace->now + 10, DDOT, INTEGERS(part));
}

static void add_totals(struct builder *trace, enum part part, uint64_t parent)
{
	uint32_t place = part - CALLER_TOTALS;

	offsets[part] = start_chunk(trace, TRACE_CHUNK_TOTALS, place);
	put_entry(trace, (struct built_entry){place + 1, parent, DGESV + place, INTEGERS(part),
					      whole[part], trace->now,
					      .epoch = place == 2 ? 0 : 6 - place});
}

static struct builder *trace_of_all_parts(bool has_outgrown_buffer)
{
	struct builder *trace = new_trace(1);

	offsets[FACTS] = next_chunk(trace, 0);
	define_fact(trace, "os", "name", FACT_TEXT, "Linux", 5);
	start_thread(trace, 1);
	add_three_calls(trace, FIRST_CALLS);
	next_chunk(trace, 0);
	add_three_calls(trace, LAST_CALLS);
	enter(trace, trace->now, DGESV, INTEGERS(CALLER_TOTALS));
	trace->depth = 0; /* It ends among the totals. */
	if (has_outgrown_buffer) {
		start_double_buffer(trace, 2);
		leaf(trace, trace->now, trace->now + 5, DGESV, INTEGERS(CALLER_TOTALS));
	}
	add_totals(trace, CALLER_TOTALS, 0);
	add_totals(trace, CALLEE_TOTALS, 1);
	add_totals(trace, LAST_TOTALS, 0);
	start_double_buffer(trace, 6);
	add_three_calls(trace, DOUBLE_BUFFER);
	start_thread(trace, 2);
	add_three_calls(trace, OTHER_THREAD);
	start_thread(trace, 3);
	enter(trace, 1, DGEMM, INTEGERS(PART_COUNT));
	put_numbers(trace, TRACE_LAUNCH, NUMBERS(FIRST_WORK));
	put_numbers(trace, TRACE_LAUNCH, NUMBERS(LAST_WORK));
	leave(trace, 2);
	for (enum part part = FIRST_WORK; part <= LAST_WORK; part++) {
		offsets[part] = start_chunk(trace, TRACE_CHUNK_DEVICE_WORK, part - FIRST_WORK);
		put_numbers(trace, TRACE_DEVICE_KERNEL, NUMBERS(part, whole[part], 0, 0, 0));
	}
	finish_trace(trace, 1000);
	return trace;
}

static void count_call(void *context, struct call *call)
{
	int64_t part = signed_from_word(call->inputs[0]);

	(void)context;
	if (part < PART_COUNT)
		amounts[part] += call->count;
	amounts[FIRST_WORK] += call->device_ns % whole[LAST_WORK];
	amounts[LAST_WORK] += call->device_ns - call->device_ns % whole[LAST_WORK];
}

static void expect_loss(const struct builder *trace, enum part lost, const char *damage)
{
	struct inputs inputs;
	struct memstream messages;
	FILE *errors = stderr;
	char report[64];

	memset(amounts, 0, sizeof(amounts));
	stderr = memstream_open(&messages);
	bool opened = open_bytes(&inputs, trace->bytes, trace->size);

	inputs_read(&inputs, count_call, NULL);
	amounts[FACTS] = inputs_fact(&inputs, "os", "name") != NULL;
	bool is_incomplete = opened && inputs_process(&inputs, 0)->incomplete;

	inputs_close(&inputs);
	stderr = errors;
	char *said = memstream_close(&messages);

	for (enum part part = 0; part < PART_COUNT; part++)
		CHECK(amounts[part] == (part == lost ? 0 : whole[part]),
		      "with %s in part %d, part %d has %" PRIu64, damage, lost, part,
		      amounts[part]);
	if (lost < PART_COUNT)
		snprintf(report, sizeof(report), "damaged, first in the chunk at byte %zu;",
			 offsets[lost]);
	CHECK(lost < PART_COUNT ? is_incomplete && strstr(said, report) : !is_incomplete && !*said,
	      "with %s in part %d, it said: %s", damage, lost, said);
	free(said);
}

Test(trace_damage, a_chunk_of_zeros_or_of_noise)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2 * PART_COUNT; round++) {
		enum part part = round / 2;
		struct builder *trace = trace_of_all_parts(round % 2);
		uint8_t *chunk = trace->bytes + offsets[part];

		expect_loss(trace, PART_COUNT, "nothing wrong");
		memset(chunk, 0, TRACE_BLOCK_SIZE);
		expect_loss(trace, part, "zeros");
		for (size_t i = 0; i < TRACE_BLOCK_SIZE; i++)
			chunk[i] = (uint8_t)random_word(&seed);
		expect_loss(trace, part, "noise");
		free_trace(trace);
	}
}

/* A double buffer changes with every call, so only its header has a checksum. */
Test(trace_damage, any_byte_that_a_checksum_covers)
{
	struct builder *trace = trace_of_all_parts(false);

	for (enum part part = 0; part < PART_COUNT; part++) {
		uint8_t *bytes = trace->bytes + offsets[part];
		struct trace_chunk chunk;

		memcpy(&chunk, bytes, sizeof(chunk));
		for (size_t i = 0; i < sizeof(chunk) + (uint32_t)chunk.seal; i++) {
			bytes[i] ^= 0x40;
			expect_loss(trace, part, "a wrong bit");
			bytes[i] ^= 0x40;
		}
	}
	free_trace(trace);
}

Test(trace_damage, a_double_buffer_with_a_bad_first_record_or_with_zeros_after_its_header)
{
	struct builder *trace = trace_of_all_parts(false);
	uint8_t *buffer = trace->bytes + offsets[DOUBLE_BUFFER];

	buffer[sizeof(struct trace_double_buffer) + sizeof(struct trace_buffer_half)] =
		TRACE_LEAVE_SAME;
	expect_loss(trace, DOUBLE_BUFFER, "a return from nothing");
	memset(buffer + sizeof(struct trace_chunk), 0,
	       TRACE_BLOCK_SIZE - sizeof(struct trace_chunk));
	expect_loss(trace, DOUBLE_BUFFER, "no commits");
	free_trace(trace);
}
