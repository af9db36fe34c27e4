#include "trace_random.h"

#include "seeded.h"

#define DEEPEST 7
#define OTHER_LIBRARY 2

enum {
	SOLVER = FIRST_FREE_FUNCTION, /* n, a handle, a text */
	SERVED_DGEMM,		      /* what DGEMM forwards to */
	SCALE,			      /* n, a real */
	REGION,
};

enum {
	TAG_TEXT = 1,
	STACK_TEXT,
	FILE_TEXT
};

struct writer {
	struct builder *trace;
	uint64_t seed;
	size_t calls_left;
	uint64_t launches; /* each takes as many ns on the device as its number */
	struct written_calls *written;
};

static bool one_in(struct writer *writer, uint64_t odds)
{
	return random_below(&writer->seed, odds) == 0;
}

/* A random later time. Delays fall on either side of REPEAT_LIMIT_NS, below which the decoder reads
 * like calls as one run, and some take three bytes. */
static uint64_t later(struct writer *writer)
{
	uint64_t longest = one_in(writer, 12) ? 4000 : one_in(writer, 30) ? 40000 : 200;

	return writer->trace->now + random_below(&writer->seed, longest);
}

static struct words random_inputs(struct writer *writer, unsigned function)
{
	uint64_t *seed = &writer->seed;
	struct words inputs = INTEGERS(random_below(seed, 3), 4,
				       function == DGEQRF && one_in(writer, 2) ? -1 : 4);

	if (function == SOLVER)
		return WORDS(inputs.each[0], random_below(seed, 3), TAG_TEXT);
	if (function == SCALE)
		return WORDS(inputs.each[0], random_word(seed) >> random_below(seed, 64));
	return inputs;
}

static void put_notes(struct writer *writer, struct written_call *call)
{
	struct builder *trace = writer->trace;

	call->has_nan = one_in(writer, 40);
	if (call->has_nan)
		put_numbers(trace, TRACE_NAN, NUMBERS(1 + trace->now % 3, 0, 1, 'a'));
	call->has_operand_file = one_in(writer, 60);
	if (call->has_operand_file)
		put_numbers(trace, TRACE_OPERAND_FILE, NUMBERS(FILE_TEXT, 2));
	for (; one_in(writer, 30); call->launch_count++) {
		writer->launches++;
		put_numbers(trace, TRACE_LAUNCH, NUMBERS(writer->launches));
		call->device_ns += writer->launches;
	}
}

static void add_calls(struct writer *writer, struct written_call *caller);

static void add_call(struct writer *writer, struct written_call *caller, unsigned function,
		     struct words inputs, bool has_callees)
{
	struct builder *trace = writer->trace;
	uint64_t own_handle = function == SOLVER ? 0x10 * inputs.each[1] : 0;
	bool has_own_stack = one_in(writer, 40);
	bool forwards = function == DGEMM && !has_callees && one_in(writer, 4);
	struct written_call call = {
		.start = later(writer),
		.first_input = function == REGION ? 0 : inputs.each[0],
		.handle = own_handle ? own_handle : caller->handle,
		.outer_handle = caller->outer_handle ? caller->outer_handle : own_handle,
		.depth = caller->depth + 1,
		.is_unwound = one_in(writer, 60),
		.is_query = caller->is_query || (function == DGEQRF && inputs.each[2] == 1),
		.has_stack = caller->has_stack || has_own_stack,
	};

	writer->calls_left--;
	if (has_own_stack)
		put_numbers(trace, TRACE_STACK, NUMBERS(STACK_TEXT));
	enter(trace, call.start, function, inputs);
	if (forwards)
		leaf(trace, trace->now, later(writer), SERVED_DGEMM, inputs);
	if (has_callees)
		add_calls(writer, &call);
	if (trace->chunk.kind == TRACE_CHUNK_CALLS && one_in(writer, 150))
		next_chunk(trace, 0);
	put_notes(writer, &call);
	call.end = later(writer);
	if (!call.is_unwound && one_in(writer, 25))
		call.info = one_in(writer, 2) ? -1 : 3;
	if (call.is_unwound)
		unwind(trace, call.end);
	else
		leave_with_info(trace, call.end, call.info);
	caller->device_ns += call.device_ns;
	writer->written->calls[writer->written->count++] = call;
}

static void add_calls(struct writer *writer, struct written_call *caller)
{
	static const unsigned functions[] = {DGESV, DGETRF, DGEMM, DGEQRF,
					     DDOT,  SOLVER, SCALE, REGION};

	while (writer->calls_left > 0 && (caller->depth == UINT32_MAX || !one_in(writer, 3))) {
		unsigned function = functions[random_below(&writer->seed, 8)];
		struct words inputs = random_inputs(writer, function);

		do
			add_call(writer, caller, function, inputs,
				 caller->depth + 1 < DEEPEST && one_in(writer, 6));
		while (writer->calls_left > 0 && !one_in(writer, 4));
	}
}

static void add_top_calls(struct writer *writer, size_t count)
{
	writer->calls_left = count;
	add_calls(writer, &(struct written_call){.depth = UINT32_MAX});
}

static void add_summary(struct writer *writer)
{
	struct builder *trace = writer->trace;

	enter(trace, later(writer), DGESV, INTEGERS(9, 9));
	start_chunk(trace, TRACE_CHUNK_TOTALS, 0);
	for (uint64_t id = 1; id <= 6; id++)
		put_entry(trace,
			  (struct built_entry){id, random_below(&writer->seed, id), DGESV + id % 5,
					       INTEGERS(id, 2, 3), 7 * id, trace->now + id,
					       random_below(&writer->seed, 4)});
	start_double_buffer(trace, 2);
	add_top_calls(writer, 20);
}

struct builder *varied_trace(uint64_t seed, size_t calls, bool has_summary,
			     struct written_calls *written)
{
	const struct built_field n = {"n", FIELD_SIGNED};
	struct builder *trace = new_trace(1);
	struct writer writer = {trace, seed, .written = written};

	trace->writes_only_changes = true;
	written->count = 0;
	define_fact(trace, "run", "argv", FACT_LIST, "app\0-x", 7);
	define_fact(trace, "hardware", "usable_cores", FACT_NUMBER, "2", 1);
	define_fact(trace, "library_threads", "libsample.so.1", FACT_NUMBER, "4", 1);
	define_module(trace, OTHER_LIBRARY, "/opt/sample/libopenblas.so");
	define_function(trace, SOLVER, "solver", SAMPLE_LIBRARY,
			FIELDS(n, {"handle", FIELD_HANDLE}, {"tag", FIELD_TEXT}));
	define_function(trace, SERVED_DGEMM, "dgemm", OTHER_LIBRARY,
			FIELDS({"m", FIELD_SIGNED}, n, {"k", FIELD_SIGNED}));
	define_function(trace, SCALE, "dscal", OTHER_LIBRARY, FIELDS(n, {"da", FIELD_F64}));
	define_region(trace, REGION, "step");
	define_handle(trace, 1, 0x10);
	define_handle(trace, 2, 0x20);
	define_text(trace, TAG_TEXT, "text");
	define_text(trace, STACK_TEXT, "1+10 2+2f");
	define_text(trace, FILE_TEXT, "operands.npz");
	for (uint32_t tid = 1; tid <= 2; tid++) {
		start_thread(trace, tid);
		add_top_calls(&writer, calls / 2);
	}
	if (has_summary)
		add_summary(&writer);
	start_chunk(trace, TRACE_CHUNK_DEVICE_WORK, 0);
	for (uint64_t number = 1; number <= writer.launches; number++)
		put_numbers(trace, 1 + number % 3, NUMBERS(number, number, 200 * number, 0, 7));
	return trace;
}
