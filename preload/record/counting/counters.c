#include "record/counting/counters.h"

#include "record/function_definitions.h"
#include "record/summary/summary.h"
#include "runtime/clock.h"
#include "runtime/critical.h"
#include "runtime/modules.h"
#include "writer/sources.h"

#include <sys/mman.h>
#include <sys/param.h>

#define FIRST_CHUNK_SIZE (4U << 10)
#define CHUNK_DOUBLINGS 4
#define LONGEST_ENTRY 192
/* Near the size limit, the room is kept for the summary. */
#define LEAST_SPACE_LEFT (256U << 10)
#define UNTIL_SUMMARY_PERCENT 25

/* The chunk is sealed only when it is closed, since its counters go on changing. */
static struct chunk *chunk_with_room(struct thread *self)
{
	struct path_table *table = self->paths;
	struct chunk *next = &table->chunks[table->chunk_count];
	if (table->chunk_count > 0 &&
	    next[-1].cursor + LONGEST_ENTRY < next[-1].base + next[-1].size)
		return next - 1;
	if (table->chunk_count == MOST_COUNTER_CHUNKS || !trace_file_open() ||
	    trace_space_left() < LEAST_SPACE_LEFT ||
	    (trace_is_summary() && trace_summary_percent() >= UNTIL_SUMMARY_PERCENT))
		return NULL;
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_COUNTERS,
		.size = FIRST_CHUNK_SIZE << MIN(table->chunk_count, CHUNK_DOUBLINGS),
		.stream = self->summary ? summary_stream(self) : self->stream,
		.sequence = table->chunk_count,
		.tid = self->tid,
	};
	if (!chunk_open(next, header, FIRST_CHUNK_SIZE))
		return NULL;
	table->chunk_count++;
	return next;
}

/* Only the inputs that may mark a workspace query are kept. The others are marked as unknown. */
static uint8_t *put_inputs(uint8_t *out, const struct call_path *path)
{
	const struct arg_spec *spec = path->spec;
	uint64_t known = spec->aggregate_rule.query_words;
	uint64_t classes = path->query;
	if (spec->input_words == 0)
		return out;
	for (unsigned i = 0; i + 1 < spec->input_words; i++) {
		bool is_known = known >> i & 1;
		out = varint_put(out, is_known ? classes % (1U << QUERY_CLASS_BITS) : 0);
		classes >>= is_known ? QUERY_CLASS_BITS : 0;
	}
	return varint_put(out, ~known & (((uint64_t)1 << (spec->input_words - 1)) - 1));
}

static bool store_path(struct thread *self, struct call_path *path)
{
	static uint32_t ids;

	struct chunk *chunk = define_function(path->spec) ? chunk_with_room(self) : NULL;
	if (!chunk)
		return false;
	const struct module *caller =
		path->return_address ? module_containing(path->return_address) : NULL;
	uint8_t *entry = chunk->cursor;
	uint8_t *payload = entry + 3; /* after the tag and a length of two bytes */
	path->id = ++ids;
	uint8_t *out = varint_put(payload, path->id);
	out = varint_put(out, path->parent->id);
	out = varint_put(out, path->spec->id);
	out = varint_put(out, caller ? caller->id : 0);
	out = varint_put(out, path->return_address - (caller ? caller->base : 0));
	out = varint_put(out, path->source ? path->source->id : 0);
	out = varint_put(out, clock_ticks());
	out = varint_put(out, path->spec->input_words);
	out = varint_put(out, path->spec->output_words);
	out = put_inputs(out, path);
	out += -(uintptr_t)out % _Alignof(struct trace_counter);
	size_t length = (size_t)(out - payload) + sizeof(struct trace_counter);
	entry[1] = (uint8_t)(length | 0x80);
	entry[2] = (uint8_t)(length >> 7);
	__atomic_store_n(entry, TRACE_PATH_COUNTER, __ATOMIC_RELEASE);
	chunk->cursor = payload + length;
	path->counter = (struct trace_counter *)out;
	return true;
}

struct request {
	struct thread *self;
	struct call_path *path;
};

static void store_with_callers(void *context)
{
	const struct request *request = context;
	while (!request->path->counter) {
		struct call_path *outermost = request->path;
		while (outermost->parent->parent && !outermost->parent->counter)
			outermost = outermost->parent;
		if (!store_path(request->self, outermost))
			return;
	}
}

bool counters_store(struct thread *self, struct call_path *path)
{
	if (!path->counter)
		critical_run(store_with_callers, &(struct request){self, path});
	return path->counter != NULL;
}

void counters_close_chunks(struct thread *thread)
{
	struct path_table *table = thread->paths;
	trace_file_check();
	while (table && table->chunk_count > 0)
		chunk_close(&table->chunks[--table->chunk_count]);
}

void counters_close(struct thread *self)
{
	struct path_table *table = self->paths;
	if (!table)
		return;
	counters_close_chunks(self);
	self->paths = NULL;
	self->scope = NULL;
	self->counted_depth = 0;
	for (uint32_t i = 0; i < self->depth; i++) {
		self->frames[i].path = NULL;
		self->frames[i].trial = NULL;
	}
	munmap(table, sizeof *table);
}
