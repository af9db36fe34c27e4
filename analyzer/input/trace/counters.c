#include "input/trace/counters.h"

#include "common/base/allocate.h"
#include "input/trace/call_stack.h"
#include "input/trace/chunks.h"
#include "input/trace/definitions.h"

#include <stdlib.h>
#include <sys/param.h>

/* Above any true count or time, and low enough that sums of damaged ones stay in range. */
#define LARGEST_VALUE ((uint64_t)1 << 52)

/* The site and the source are set only for the program's own calls. */
struct path_key {
	struct path *parent;
	const char *name;
	const struct object_file *object;
	uint64_t offset;
	const struct source_line *source;
	uint64_t is_query;
};

/* Several entries of the trace may add to one path. */
struct path {
	struct path_key key;
	struct path **children;
	size_t child_count;
	uint32_t depth;
	uint32_t level;
	const struct function *function;
	uint64_t start_ticks;
	uint64_t calls;
	uint64_t estimate_ns;
	/* Of the recorded calls on this path. */
	uint64_t elapsed_ns;
	uint64_t nested_ns;
	uint64_t end_ns;
	uint64_t inputs[];
};

struct entry {
	struct path *path;
	const struct function *function;
};

struct counters {
	struct trace *trace;
	call_sink *sink;
	void *context;
	struct hash_table entries; /* by id */
	struct hash_table paths;
	struct path *root;
	struct call_stack calls;
	struct site site;
	/* For each depth, the latest key that was looked up, and its path or NULL. */
	struct lookup {
		struct path_key key;
		struct path *path;
	} latest[TRACE_MAX_DEPTH];
};

static bool same_key(const struct path_key *a, const struct path_key *b)
{
	return a->parent == b->parent && a->name == b->name && a->object == b->object &&
	       a->offset == b->offset && a->source == b->source && a->is_query == b->is_query;
}

static bool has_key(const void *item, const void *key)
{
	const struct path *path = item;
	return same_key(&path->key, key);
}

static uint64_t hash_of(const struct path_key *key)
{
	return hash_word(hash_word(key->offset + key->is_query, (uintptr_t)key->parent),
			 (uintptr_t)key->name + (uintptr_t)key->source);
}

static struct path *path_for_site(struct counters *counters, struct path *parent,
				  uint64_t start_ticks)
{
	const struct site *site = &counters->site;
	const struct routine *routine = site->routine;
	struct path_key key = {parent, routine->name,
			       .is_query = parent->key.is_query ||
					   routine_is_queried(routine, site->inputs)};
	if (parent->level == 0 && !routine->is_region) {
		key.object = site->object;
		key.offset = site->offset;
		key.source = site->source;
	}
	struct path *path = hash_table_find(&counters->paths, hash_of(&key), has_key, &key);
	if (path)
		return path;
	size_t size = routine->input_words * sizeof *site->inputs;
	path = allocate(sizeof *path + size);
	*path = (struct path){key, .depth = parent->depth + 1,
			      .level = parent->level + !routine->is_region,
			      .function = site->function, .start_ticks = start_ticks};
	memcpy(path->inputs, site->inputs, size);
	hash_table_add(&counters->paths, hash_of(&key), path);
	APPEND(parent->children, parent->child_count, path);
	return path;
}

static uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator)
{
	unsigned __int128 result = (unsigned __int128)value * numerator / MAX(denominator, 1);
	return (uint64_t)MIN(result, LARGEST_VALUE);
}

static void add_counter(const struct trace *trace, struct path *path,
			const struct trace_counter *counter)
{
	uint64_t ticks = scaled(counter->ticks, counter->calls, counter->timed_calls);
	path->calls += counter->calls;
	path->estimate_ns = MIN(path->estimate_ns + trace_duration_ns(trace, ticks), LARGEST_VALUE);
}

/* A forwarded call is merged into its caller, whose counter already has it. */
static void place_entry(struct counters *counters, struct entry *entry, const struct entry *parent,
			uint64_t start_ticks, const struct trace_counter *counter)
{
	const struct function *function = entry->function;
	const struct function *caller = parent->function;
	if (caller && caller->routine->name == function->routine->name &&
	    caller->library != function->library) {
		entry->path = parent->path;
		if (entry->path->function->routine == function->routine)
			entry->path->function = function;
		return;
	}
	entry->path = path_for_site(counters, parent->path, start_ticks);
	add_counter(counters->trace, entry->path, counter);
}

static struct entry *entry_numbered(const struct counters *counters, uint64_t id)
{
	return hash_table_find(&counters->entries, hash_word(0, id), NULL, NULL);
}

/* An entry may need a definition that comes later in the file, and is lost if the file was cut
 * short. It may also be newer than the definitions that were read from a running process. */
static bool read_entry(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	struct counters *counters = trace->reading;
	struct site *site = &counters->site;
	struct trace_counter counter;
	if (kind != TRACE_PATH_COUNTER)
		return true;
	if ((size_t)(in->end - in->next) < sizeof counter)
		return false;
	in->end -= sizeof counter;
	memcpy(&counter, in->end, sizeof counter);
	uint64_t id = varint_get(in);
	const struct entry *parent = entry_numbered(counters, varint_get(in));
	uint64_t function = varint_get(in);
	uint64_t module = varint_get(in);
	uint64_t offset = varint_get(in);
	uint64_t source = varint_get(in);
	uint64_t start_ticks = varint_get(in);
	uint64_t input_words = varint_get(in);
	uint64_t output_words = varint_get(in);
	if (!parent ||
	    !site_define(site, trace, function, module, offset, input_words, output_words))
		return trace->cut_short || trace->process.fate == PROCESS_RUNNING;
	for (unsigned i = 0; i < input_words; i++)
		site->inputs[i] = varint_get(in);
	if (in->overrun || entry_numbered(counters, id) || parent->path->depth == TRACE_MAX_DEPTH ||
	    counter.calls > LARGEST_VALUE)
		return false;
	site->source = trace_defined(trace, TRACE_DEFINE_SOURCE, source);
	struct entry *entry =
		hash_table_obtain(&counters->entries, hash_word(0, id), sizeof *entry);
	entry->function = site->function;
	place_entry(counters, entry, parent, start_ticks, &counter);
	return true;
}

struct counters *counters_read(struct trace *trace, const struct trace_stream *stream,
			       call_sink *sink, void *context)
{
	struct counters *counters = allocate(sizeof *counters);
	counters->trace = trace;
	counters->sink = sink;
	counters->context = context;
	counters->root = allocate(sizeof *counters->root);
	struct entry *top = hash_table_obtain(&counters->entries, hash_word(0, 0), sizeof *top);
	top->path = counters->root;
	call_stack_start(&counters->calls, trace, &stream->thread);
	trace->reading = counters;
	trace_read_records(trace, &stream->counters, read_entry);
	hash_table_free(&counters->entries, free);
	return counters;
}

/* NULL if nothing was counted at or beneath the call's path. */
static struct path *path_of(struct counters *counters, const struct call *call)
{
	struct path *parent = call->caller ? path_of(counters, call->caller) : counters->root;
	if (!parent || parent->child_count == 0)
		return NULL;
	const struct routine *routine = call->function->routine;
	struct path_key key = {parent, routine->name, .is_query = call->is_query};
	if (parent->level == 0 && !routine->is_region) {
		key.object = call->site_object;
		key.offset = call->site_offset;
		key.source = call->source;
	}
	struct lookup *latest = &counters->latest[parent->depth];
	if (!same_key(&latest->key, &key))
		*latest = (struct lookup){
			key, hash_table_find(&counters->paths, hash_of(&key), has_key, &key)};
	return latest->path;
}

void counters_pass_call(void *context, struct call *call)
{
	struct counters *counters = context;
	struct path *path = path_of(counters, call);
	if (path) {
		uint64_t last_start_ns =
			call->totals ? call->totals->last_start_ns : call->start_ns;
		uint64_t longest_ns = call->totals ? call->totals->max_ns : call->elapsed_ns;
		path->elapsed_ns += call->elapsed_ns;
		path->nested_ns += call->nested_ns;
		path->end_ns = MAX(path->end_ns, last_start_ns + longest_ns);
	}
	counters->sink(counters->context, call);
}

static void fit_callees(const struct path *path)
{
	uint64_t room_ns =
		path->estimate_ns + path->elapsed_ns - MIN(path->elapsed_ns, path->nested_ns);
	uint64_t wanted_ns = 0;
	for (size_t i = 0; i < path->child_count; i++)
		wanted_ns += path->children[i]->estimate_ns;
	for (size_t i = 0; wanted_ns > room_ns && i < path->child_count; i++)
		path->children[i]->estimate_ns =
			scaled(path->children[i]->estimate_ns, room_ns, wanted_ns);
}

static struct frame *enter(struct counters *counters, const struct path *path)
{
	struct site *site = &counters->site;
	const struct routine *routine = path->function->routine;
	site->function = path->function;
	site->routine = routine;
	site->object = path->key.object;
	site->offset = path->key.offset;
	site->source = path->key.source;
	site->is_query = path->key.is_query;
	memcpy(site->inputs, path->inputs, routine->input_words * sizeof *site->inputs);
	struct frame *frame = call_stack_push(&counters->calls, site, path->start_ticks);
	frame_mark_unusual(frame);
	site_recall_inputs(site);
	frame_set_success(frame, counters->trace);
	return frame;
}

/* The last counted call began before the last recorded call round it ended. */
static void give_path(struct counters *counters, const struct path *path, uint64_t end_ns)
{
	struct frame *frame = enter(counters, path);
	struct call *call = &frame->call;
	uint64_t mean_ns = path->estimate_ns / MAX(path->calls, 1);
	struct call_totals totals = {mean_ns, mean_ns, MAX(end_ns, call->start_ns),
				     .args_dropped = true, .are_counted = true};
	call->totals = &totals;
	call->count = path->calls;
	call->is_estimated = path->calls > 0;
	fit_callees(path);
	for (size_t i = 0; i < path->child_count; i++)
		give_path(counters, path->children[i], MAX(path->end_ns, path->calls ? end_ns : 0));
	call_stack_pop(&counters->calls, ENDED_BY_RETURN, path->estimate_ns);
	if (frame_is_visible(frame) && (call->count > 0 || call->nested_ns > 0))
		counters->sink(counters->context, call);
}

static void free_path(void *item)
{
	struct path *path = item;
	free(path->children);
	free(path);
}

void counters_finish(struct counters *counters)
{
	for (size_t i = 0; i < counters->root->child_count; i++)
		give_path(counters, counters->root->children[i], 0);
	call_stack_free(&counters->calls);
	hash_table_free(&counters->paths, free_path);
	free_path(counters->root);
	free(counters);
}
