#include "trace_builder.h"

#include <stdlib.h>
#include <string.h>

#define START_TICKS 5000
#define LARGEST_TRACE (16 << 20)
#define LARGEST_CALL_RECORDS 128
#define OUTPUT_WORDS 2

struct payload {
	uint8_t bytes[2048];
	size_t size;
};

static void add_number(struct payload *payload, uint64_t number)
{
	do {
		payload->bytes[payload->size++] = (number % 128) | (number >= 128 ? 128 : 0);
		number /= 128;
	} while (number);
}

static void add_bytes(struct payload *payload, const void *bytes, size_t size)
{
	add_number(payload, size);
	memcpy(payload->bytes + payload->size, bytes, size);
	payload->size += size;
}

static void add_text(struct payload *payload, const char *text)
{
	add_bytes(payload, text, strlen(text));
}

static uint64_t take_in(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 32;
}

static uint32_t checksum(const uint8_t *bytes, size_t size)
{
	uint64_t hash = take_in(0, size);

	for (size_t at = 0; at <= size; at += 8) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, size - at < 8 ? size - at : 8);
		hash = take_in(hash, word);
	}
	return (uint32_t)hash;
}

struct words zigzagged(struct words integers)
{
	for (size_t i = 0; i < BUILDER_MAX_FIELDS; i++) {
		uint64_t twice = 2 * integers.each[i];

		integers.each[i] = (int64_t)integers.each[i] < 0 ? ~twice : twice;
	}
	return integers;
}

uint64_t real_word(double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	return __builtin_bswap64(bits);
}

static void close_chunk(struct builder *trace)
{
	struct trace_chunk *chunk = &trace->chunk;
	uint8_t *start = trace->bytes + trace->size - chunk->size;
	size_t length = trace->bytes + trace->cursor - start - sizeof(*chunk);

	chunk->header_checksum = checksum((const uint8_t *)chunk + 8, 32);
	if (length > 0 && chunk->kind != TRACE_CHUNK_DOUBLE_BUFFER)
		chunk->seal = (uint64_t)checksum(start + sizeof(*chunk), length) << 32 | length;
	memcpy(start, chunk, sizeof(*chunk));
}

static void open_chunk(struct builder *trace, struct trace_chunk chunk)
{
	if (trace->chunk.magic)
		close_chunk(trace);
	if (trace->size == LARGEST_TRACE)
		abort();
	chunk.magic = TRACE_CHUNK_MAGIC;
	chunk.header_size = sizeof(chunk);
	chunk.size = TRACE_BLOCK_SIZE;
	chunk.seal = 0;
	chunk.base_ticks = START_TICKS + trace->now;
	trace->chunk = chunk;
	trace->cursor = trace->size + sizeof(chunk);
	trace->size += TRACE_BLOCK_SIZE;
	trace->site_count = 0;
	memset(trace->sites, 0, sizeof(trace->sites));
	memset(trace->last_inputs, 0, sizeof(trace->last_inputs));
	memset(trace->last_infos, 0, sizeof(trace->last_infos));
}

static void put(struct builder *trace, uint8_t tag, const struct payload *payload)
{
	if (trace->cursor + 1 + payload->size > trace->size)
		abort();
	trace->bytes[trace->cursor++] = tag;
	memcpy(trace->bytes + trace->cursor, payload->bytes, payload->size);
	trace->cursor += payload->size;
}

static void put_definition(struct builder *trace, uint8_t kind, const struct payload *members)
{
	struct payload record = {0};

	add_bytes(&record, members->bytes, members->size);
	if (trace->cursor + record.size >= trace->size)
		open_chunk(trace, (struct trace_chunk){.kind = TRACE_CHUNK_DEFINITIONS,
						       .sequence = trace->definition_chunks++});
	put(trace, kind, &record);
}

void put_record(struct builder *trace, uint8_t kind, const char *payload)
{
	struct payload record = {0};

	add_text(&record, payload);
	put(trace, kind, &record);
}

static void make_room(struct builder *trace)
{
	if (trace->cursor + LARGEST_CALL_RECORDS > trace->size)
		next_chunk(trace, 0);
}

static void add_numbers(struct payload *payload, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_number(payload, numbers[i]);
}

static void put_with_length(struct builder *trace, uint8_t kind, const struct payload *members)
{
	struct payload record = {0};

	add_bytes(&record, members->bytes, members->size);
	put(trace, kind, &record);
}

void put_numbers(struct builder *trace, uint8_t kind, const uint64_t *numbers, size_t count)
{
	struct payload members = {0};

	add_numbers(&members, numbers, count);
	make_room(trace);
	put_with_length(trace, kind, &members);
}

size_t start_chunk(struct builder *trace, enum trace_chunk_kind kind, uint32_t sequence)
{
	bool is_of_thread = kind != TRACE_CHUNK_DEVICE_WORK;

	if (is_of_thread) {
		trace->header.version = 2;
		trace->header.flags |= TRACE_SUMMARISED;
	}
	open_chunk(trace, (struct trace_chunk){.kind = kind,
					       .stream = is_of_thread ? trace->streams : 0,
					       .sequence = sequence,
					       .tid = is_of_thread ? trace->chunk.tid : 0});
	return trace->size - TRACE_BLOCK_SIZE;
}

void put_entry(struct builder *trace, struct built_entry entry)
{
	uint64_t first = START_TICKS + entry.first;
	uint64_t last = first + 10 * (entry.calls - 1);
	const uint64_t open_sums[12] = {
		entry.calls / 2, entry.calls / 2 * 5, 5, 5, first, entry.epoch,
		entry.calls,	 5 * entry.calls,     5, 5, last};
	unsigned count = trace->input_counts[entry.function];
	struct payload members = {0};

	if (trace->cursor + sizeof(open_sums) + LARGEST_CALL_RECORDS > trace->size)
		start_chunk(trace, TRACE_CHUNK_TOTALS, trace->chunk.sequence + 1);
	if (!entry.epoch)
		add_numbers(&members, open_sums + 6, 6);
	add_numbers(&members,
		    NUMBERS(entry.id, entry.parent, 0, entry.function, SAMPLE_LIBRARY,
			    0x1000 + entry.function, first, 0, 0, count + 1, OUTPUT_WORDS));
	add_numbers(&members, entry.inputs.each, count);
	add_number(&members, 0);
	if (entry.epoch) {
		/* Pad the record until its length takes two bytes and its sums are aligned. */
		while (members.size < 32 || (trace->cursor + 3 + members.size) % 8 != 0)
			add_number(&members, 0);
		memcpy(members.bytes + members.size, open_sums, sizeof(open_sums));
		members.size += sizeof(open_sums);
	}
	put_with_length(trace, entry.epoch ? TRACE_ENTRY_OPEN : TRACE_ENTRY_CLOSED, &members);
}

void put_foreign_chunk(struct builder *trace, uint16_t kind)
{
	struct trace_chunk interrupted = trace->chunk;

	open_chunk(trace, (struct trace_chunk){.kind = kind, .stream = interrupted.stream});
	put_record(trace, TRACE_FIRST_SHORT_ENTER, "not records");
	close_chunk(trace);
	trace->chunk = interrupted;
	trace->chunk.magic = 0;
	next_chunk(trace, 0);
}

void define_fact(struct builder *trace, const char *section, const char *key, enum fact_kind kind,
		 const char *value, size_t length)
{
	struct payload members = {0};

	add_text(&members, section);
	add_text(&members, key);
	add_number(&members, kind);
	add_bytes(&members, value, length);
	put_definition(trace, TRACE_DEFINE_FACT, &members);
}

void define_text_fact(struct builder *trace, const char *section, const char *key, const char *text)
{
	if (text)
		define_fact(trace, section, key, FACT_TEXT, text, strlen(text));
}

void define_module(struct builder *trace, unsigned id, const char *path)
{
	struct payload members = {0};

	add_number(&members, id);
	add_text(&members, path);
	const char *soname = strstr(path, "/libtorch") ? basename(path) : "libsample.so.1";

	add_text(&members, *path == '/' && !strstr(path, ".so") ? "" : soname);
	add_text(&members, "\x01\xab");
	add_text(&members, "a member from a later release");
	put_definition(trace, TRACE_DEFINE_MODULE, &members);
}

static void add_field(struct payload *members, struct built_field field, unsigned role,
		      unsigned word)
{
	add_text(members, field.name);
	add_number(members, field.type);
	add_number(members, role);
	add_number(members, word);
	add_number(members, 0);
}

void define_function(struct builder *trace, unsigned id, const char *name, unsigned module,
		     const struct built_field *inputs)
{
	struct payload members = {0};
	unsigned count = 0;

	while (inputs[count].name)
		count++;
	trace->input_counts[id] = count;
	add_number(&members, id);
	for (int spelling = 0; spelling < 3; spelling++)
		add_text(&members, name);
	add_text(&members,
		 id == DGEMM || id == DDOT || strcmp(name, "dsyrk") == 0 ? "blas" : "lapack");
	add_number(&members, module);
	add_number(&members, 32);
	add_number(&members, count + 1);
	add_number(&members, OUTPUT_WORDS);
	add_number(&members, count + 1);
	for (unsigned i = 0; i < count; i++)
		add_field(&members, inputs[i], FIELD_INPUT, i);
	add_field(&members, (struct built_field){"info", FIELD_SIGNED}, FIELD_OUTPUT, 0);
	put_definition(trace, TRACE_DEFINE_FUNCTION, &members);
}

void define_region(struct builder *trace, unsigned id, const char *name)
{
	struct payload members = {0};

	add_number(&members, id);
	for (int spelling = 0; spelling < 3; spelling++)
		add_text(&members, name);
	add_text(&members, "region");
	add_numbers(&members, NUMBERS(0, 0, 1, OUTPUT_WORDS, 0));
	put_definition(trace, TRACE_DEFINE_FUNCTION, &members);
}

/* Each member is a value of 0 and an empty name, so that its chunk can be written as zeros. */
void define_enumeration(struct builder *trace, unsigned id, unsigned member_count)
{
	struct payload members = {0};
	struct payload record = {0};

	add_numbers(&members, NUMBERS(id, 0, member_count));
	add_number(&record, members.size + 2 * member_count);
	memcpy(record.bytes + record.size, members.bytes, members.size);
	record.size += members.size;
	open_chunk(trace, (struct trace_chunk){.kind = TRACE_CHUNK_DEFINITIONS,
					       .sequence = trace->definition_chunks++});
	put(trace, TRACE_DEFINE_ENUMERATION, &record);
	for (trace->cursor += 2 * member_count; trace->cursor >= trace->size;
	     trace->size += TRACE_BLOCK_SIZE)
		trace->chunk.size += TRACE_BLOCK_SIZE;
}

void define_text(struct builder *trace, unsigned id, const char *text)
{
	struct payload members = {0};

	add_number(&members, id);
	add_text(&members, text);
	put_definition(trace, TRACE_DEFINE_TEXT, &members);
}

void define_handle(struct builder *trace, unsigned id, uint64_t address)
{
	struct payload members = {0};

	add_number(&members, id);
	add_number(&members, address);
	put_definition(trace, TRACE_DEFINE_HANDLE, &members);
}

void define_source_file(struct builder *trace, unsigned id, enum source_language language,
			const char *path, uint64_t size, uint64_t modified_ns)
{
	struct payload members = {0};

	add_numbers(&members, NUMBERS(id, language));
	add_text(&members, path);
	add_numbers(&members, NUMBERS(size, modified_ns));
	put_definition(trace, TRACE_DEFINE_SOURCE_FILE, &members);
}

void define_source(struct builder *trace, unsigned id, unsigned file, unsigned line,
		   const char *function)
{
	struct payload members = {0};

	add_numbers(&members, NUMBERS(id, file, line));
	add_text(&members, function);
	put_definition(trace, TRACE_DEFINE_SOURCE, &members);
}

void define_line_time(struct builder *trace, unsigned source, uint64_t wall_ns)
{
	struct payload members = {0};

	add_numbers(&members, NUMBERS(source, wall_ns));
	put_definition(trace, TRACE_DEFINE_LINE_TIME, &members);
}

void use_source(struct builder *trace, unsigned source)
{
	trace->source = source;
	memset(trace->sites, 0, sizeof(trace->sites));
}

struct builder *new_trace(uint32_t pid)
{
	const struct built_field m = {"m", FIELD_SIGNED};
	const struct built_field n = {"n", FIELD_SIGNED};
	struct builder *trace = calloc(1, sizeof(*trace));

	trace->header = (struct trace_header){
		.magic = {'\x89', 'D', 'I', 'A', 'G', '\r', '\n', '\x1a'},
		.version = 1,
		.header_size = TRACE_BLOCK_SIZE,
		.writer = "builder",
		.run = "run",
		.host = "sample-host",
		.pid = pid,
		.rank = TRACE_NO_RANK,
		.start_unix_ns = pid * UINT64_C(1000000000),
		.start_ticks = START_TICKS,
		.ns_per_tick = UINT64_C(1) << 32,
	};
	trace->bytes = calloc(1, LARGEST_TRACE);
	trace->size = trace->cursor = TRACE_BLOCK_SIZE;
	define_module(trace, SAMPLE_LIBRARY, SAMPLE_LIBRARY_PATH);
	define_function(trace, DGESV, "dgesv", SAMPLE_LIBRARY, FIELDS(n, {"nrhs", FIELD_SIGNED}));
	define_function(trace, DGETRF, "dgetrf", SAMPLE_LIBRARY, FIELDS(m, n));
	define_function(trace, DGEMM, "dgemm", SAMPLE_LIBRARY, FIELDS(m, n, {"k", FIELD_SIGNED}));
	define_function(trace, DGEQRF, "dgeqrf", SAMPLE_LIBRARY,
			FIELDS(m, n, {"lwork", FIELD_SIGNED}));
	define_function(trace, DDOT, "ddot", SAMPLE_LIBRARY, FIELDS(n));
	return trace;
}

void start_thread(struct builder *trace, uint32_t tid)
{
	trace->now = 0;
	trace->depth = 0;
	open_chunk(trace, (struct trace_chunk){.kind = TRACE_CHUNK_CALLS,
					       .stream = ++trace->streams,
					       .tid = tid});
}

static unsigned site_of(struct builder *trace, unsigned function)
{
	if (!trace->sites[function]) {
		struct payload site = {0};
		struct payload source = {0};

		add_number(&source, trace->source);
		if (trace->source)
			put_with_length(trace, TRACE_SOURCE, &source);
		add_number(&site, function);
		add_number(&site, trace->site_module ? trace->site_module : SAMPLE_LIBRARY);
		add_number(&site, 0x1000 + function);
		add_number(&site, trace->input_counts[function] + 1);
		add_number(&site, OUTPUT_WORDS);
		put(trace, TRACE_SITE, &site);
		trace->sites[function] = ++trace->site_count;
	}
	return trace->sites[function] - 1;
}

static unsigned changed_inputs(const struct builder *trace, const struct open_call *call)
{
	unsigned changed = 0;

	for (unsigned i = 0; i < trace->input_counts[call->function]; i++)
		if (!trace->writes_only_changes ||
		    call->inputs.each[i] != trace->last_inputs[call->function].each[i])
			changed |= 1U << i;
	return changed;
}

static void add_inputs(struct builder *trace, struct payload *record, const struct open_call *call)
{
	unsigned changed = changed_inputs(trace, call);

	add_number(record, changed);
	for (unsigned i = 0; i < BUILDER_MAX_FIELDS; i++)
		if (changed >> i & 1)
			add_number(record, call->inputs.each[i]);
	trace->last_inputs[call->function] = call->inputs;
}

static void put_calls_in_flight(struct builder *trace)
{
	for (unsigned i = 0; i < trace->depth; i++) {
		struct payload record = {0};

		add_number(&record, site_of(trace, trace->stack[i].function));
		add_number(&record, trace->now - trace->stack[i].start);
		add_inputs(trace, &record, &trace->stack[i]);
		put(trace, TRACE_IN_FLIGHT, &record);
	}
}

size_t next_chunk(struct builder *trace, uint8_t extension_or_0)
{
	struct trace_chunk next = trace->chunk;

	next.sequence++;
	open_chunk(trace, next);
	if (extension_or_0)
		put_record(trace, extension_or_0, "from a later release");
	if (next.kind == TRACE_CHUNK_CALLS)
		put_calls_in_flight(trace);
	return trace->size - TRACE_BLOCK_SIZE;
}

size_t start_double_buffer(struct builder *trace, uint64_t even_commits)
{
	size_t offset = start_chunk(trace, TRACE_CHUNK_DOUBLE_BUFFER, 0);
	const uint64_t head[] = {even_commits, 0, START_TICKS + trace->now, trace->chunk.tid};

	memcpy(trace->bytes + trace->cursor, head, sizeof(head));
	trace->cursor += sizeof(head);
	put_calls_in_flight(trace);
	return offset;
}

static void add_time(struct builder *trace, struct payload *record, uint64_t time)
{
	add_number(record, time - trace->now);
	trace->now = time;
}

void enter(struct builder *trace, uint64_t time, unsigned function, struct words inputs)
{
	struct payload record = {0};

	make_room(trace);

	struct open_call call = {function, time, inputs};
	bool has_changes = !trace->writes_only_changes || changed_inputs(trace, &call);
	unsigned code = 2 * site_of(trace, function) + has_changes;
	bool is_short = TRACE_FIRST_SHORT_ENTER + code <= UINT8_MAX;

	if (!is_short)
		add_number(&record, code);
	add_time(trace, &record, time);
	trace->stack[trace->depth++] = call;
	if (has_changes)
		add_inputs(trace, &record, &call);
	put(trace, is_short ? TRACE_FIRST_SHORT_ENTER + code : TRACE_ENTER, &record);
}

static void end_call(struct builder *trace, uint8_t tag, uint64_t time, int info)
{
	struct payload record = {0};

	make_room(trace);
	add_time(trace, &record, time);
	int *last_info = &trace->last_infos[trace->stack[--trace->depth].function];

	if (tag == TRACE_LEAVE_CHANGED && trace->writes_only_changes && info == *last_info)
		tag = TRACE_LEAVE_SAME;
	if (tag == TRACE_LEAVE_CHANGED) {
		add_numbers(&record, NUMBERS(1, INTEGERS(info).each[0]));
		*last_info = info;
	}
	put(trace, tag, &record);
}

void leave_with_info(struct builder *trace, uint64_t time, int info)
{
	end_call(trace, TRACE_LEAVE_CHANGED, time, info);
}

void leave(struct builder *trace, uint64_t time)
{
	leave_with_info(trace, time, 0);
}

void unwind(struct builder *trace, uint64_t time)
{
	end_call(trace, TRACE_UNWIND, time, 0);
}

void leaf(struct builder *trace, uint64_t start, uint64_t end, unsigned function,
	  struct words inputs)
{
	enter(trace, start, function, inputs);
	leave(trace, end);
}

void finish_trace(struct builder *trace, uint64_t exit_time)
{
	close_chunk(trace);
	trace->header.reserved_size = trace->size;
	trace->header.exit_ticks = exit_time ? START_TICKS + exit_time : 0;
	memcpy(trace->bytes, &trace->header, sizeof(trace->header));
}

void free_trace(struct builder *trace)
{
	free(trace->bytes);
	free(trace);
}
