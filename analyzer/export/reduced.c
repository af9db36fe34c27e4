#include "export/reduced.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/call/aggregate.h"
#include "common/call/nan_place.h"
#include "common/catalog/replay_rules.h"
#include "export/chunk_writer.h"
#include "findings/findings.h"
#include "input/trace/call_stack.h"
#include "input/trace/definitions.h"
#include "input/trace/file.h"
#include "input/trace/stacks.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS (1U << 16)
#define NUMBERS_BEFORE_ORDINAL 7 /* varints, in the description of an entry */
#define LONGEST_NAN_NAME 63

/* This is large enough that reducing a summary from the preload merges none of its entries. */
static const struct aggregate_budget budget = {.most_whole = {1U << 18, 1U << 16, 1U << 16},
					       .most_pools = 1U << 18};

struct entry {
	struct aggregate_entry *aggregated;
	const struct thread_identity *thread;
	const char *name;
	uint64_t start_ns;
	struct trace_sums sums;
	uint64_t device_ns;
	uint64_t callees_device_ns;
	struct trace_launch_sums launches;
	size_t length;
	uint8_t description[];
};

struct reduction {
	struct aggregate aggregate; /* must be first: add_entry casts it to the reduction */
	struct aggregate_budget budget;
	struct chunk_writer definitions;
	struct hash_table ids;	 /* the trace's id for each defined item, by its address */
	struct hash_table rules; /* by routine */
	struct findings findings;
	const struct call *call; /* the call for which add_entry would make an entry */
	const struct thread_identity *thread;
	struct entry **entries;
	size_t entry_count;
};

static void remember_id(struct reduction *reduction, const void *item, uint64_t id)
{
	uint64_t key = hash_word(0, (uintptr_t)item);
	if (item && !hash_table_find(&reduction->ids, key, NULL, NULL))
		hash_table_add(&reduction->ids, key, memcpy(allocate(sizeof id), &id, sizeof id));
}

static uint64_t id_of(const struct reduction *reduction, uintptr_t item)
{
	const uint64_t *id = hash_table_find(&reduction->ids, hash_word(0, item), NULL, NULL);
	return id ? *id : 0;
}

static bool copy_definition(struct trace *trace, uint8_t kind, struct byte_reader *in)
{
	struct reduction *reduction = trace->reading;
	chunk_writer_add(&reduction->definitions, kind, in->next, (size_t)(in->end - in->next));
	uint64_t id = varint_get(in);
	const void *item = trace_defined(trace, kind, id);
	remember_id(reduction, item, id);
	if (item && kind == TRACE_DEFINE_TEXT && strchr(item, '+'))
		remember_id(reduction, trace_stack(trace, id), id);
	return true;
}

static const struct aggregate_rule *rule_of(struct reduction *reduction,
					    const struct routine *routine)
{
	uint64_t key = hash_word(0, (uintptr_t)routine);
	struct aggregate_rule *rule = hash_table_find(&reduction->rules, key, NULL, NULL);
	if (rule)
		return rule;
	rule = allocate(sizeof *rule);
	rule->input_words = (uint8_t)routine->input_words;
	rule->output_words = (uint8_t)routine->output_words;
	rule->is_region = routine->is_region && !routine->is_proxy;
	FOR_EACH_FIELD(field, routine)
		aggregate_rule_add_field(rule, routine->catalog, routine->family, field);
	hash_table_add(&reduction->rules, key, rule);
	return rule;
}

/* The reader turned the ids of texts and handles into pointers. This turns them back, in `copy`. */
static const uint64_t *with_ids(const struct reduction *reduction, const struct routine *routine,
				bool inputs, const uint64_t *words, uint64_t *copy)
{
	if (!words || !routine->has_references)
		return words;
	memcpy(copy, words, (inputs ? routine->input_words : routine->output_words) * sizeof *copy);
	FOR_EACH_FIELD(field, routine)
		if ((field->role == FIELD_INPUT) == inputs &&
		    (field->type == FIELD_TEXT || field->type == FIELD_HANDLE))
			copy[field->word] = id_of(reduction, words[field->word]);
	return copy;
}

static uint8_t *finish_note(uint8_t *note, enum trace_tag tag, uint8_t *end)
{
	note[0] = (uint8_t)tag;
	note[1] = (uint8_t)(end - note - 2);
	return end;
}

static size_t put_notes(const struct reduction *reduction, const struct call *call, uint8_t *notes)
{
	static const uint8_t origins[] = {
		[NAN_HANDED] = TRACE_NAN_HANDED,
		[NAN_MADE] = TRACE_NAN_MADE,
		[NAN_RETURNED] = TRACE_NAN_RETURNED,
	};
	uint8_t *note = notes;
	if (call->nan.state != NAN_NONE) {
		size_t length = strnlen(call->nan.argument, LONGEST_NAN_NAME);
		uint8_t *out = varint_put(note + 2, origins[call->nan.state]);
		out = varint_put(varint_put(out, call->nan.is_infinite), length);
		out = mempcpy(out, call->nan.argument, length);
		note = finish_note(note, TRACE_NAN, nan_place_put(out, &call->nan.place));
	}
	if (call->captured)
		note = finish_note(note, TRACE_CAPTURED, note + 2);
	if (call->operand_file) {
		const char *name = intern_text(basename(call->operand_file->path));
		uint8_t *out = varint_put(note + 2, id_of(reduction, (uintptr_t)name));
		out = varint_put(out, call->operand_file->threads);
		note = finish_note(note, TRACE_OPERAND_FILE, out);
	}
	return (size_t)(note - notes);
}

/* If the process is still running, an open call is stored as having an unknown end. Stored as
 * unfinished, it would later be reported as a crash. */
static uint32_t ending_of(const struct call *call)
{
	static const uint8_t endings[] = {
		[ENDED_BY_UNWINDING] = TRACE_ENTRY_UNWOUND,
		[ENDED_UNFINISHED] = TRACE_ENTRY_UNFINISHED,
		[ENDED_UNKNOWN] = TRACE_ENTRY_END_LOST,
	};
	bool goes_on =
		call->ending == ENDED_UNFINISHED && call->thread->process->fate == PROCESS_RUNNING;
	return goes_on ? TRACE_ENTRY_END_LOST : endings[call->ending];
}

static uint32_t losses_of(const struct call *call)
{
	if (call->totals && call->totals->args_dropped)
		return TRACE_ENTRY_ARGS_DROPPED;
	return call->totals && call->totals->scalars_dropped ? TRACE_ENTRY_SCALARS_DROPPED : 0;
}

static uint32_t origins_of(const struct call *call)
{
	return (call->is_estimated ? TRACE_ENTRY_ESTIMATED : 0) |
	       (call_was_only_counted(call) ? TRACE_ENTRY_COUNTED : 0) |
	       (call->is_replayed ? TRACE_ENTRY_REPLAYED : 0);
}

static struct aggregate_entry *add_entry(struct aggregate *aggregate, size_t size,
					 const uint8_t *description, size_t length)
{
	struct reduction *reduction = (struct reduction *)aggregate;
	const struct call *call = reduction->call;
	struct entry *entry = allocate(sizeof *entry + length);
	*entry = (struct entry){allocate(size), call->thread, call->function->routine->name,
				call->start_ns, .length = length};
	memcpy(entry->description, description, length);
	APPEND(reduction->entries, reduction->entry_count, entry);
	entry->aggregated->sums = entry;
	return entry->aggregated;
}

static void describe_call(struct reduction *reduction, const struct call *call,
			  struct aggregate_call *described, uint64_t *inputs)
{
	const uint64_t *recorded_inputs;
	const struct function *function = recorded_function(call, &recorded_inputs);
	const struct routine *routine = function->routine;
	reduction->call = call;
	described->rule = rule_of(reduction, routine);
	described->function = (uint32_t)id_of(reduction, (uintptr_t)function);
	described->module = (uint32_t)id_of(reduction, (uintptr_t)call->site_object);
	described->offset = call->site_offset;
	described->start = call->start_ns - call->thread->process->start_ns;
	described->ordinal = 0;
	described->stack = call->stack ? (uint32_t)id_of(reduction, (uintptr_t)call->stack) : 0;
	bool has_own_source =
		call->source && !(call->caller && call->caller->source == call->source);
	described->source =
		has_own_source ? (uint32_t)id_of(reduction, (uintptr_t)call->source) : 0;
	described->flags = losses_of(call) | origins_of(call);
	described->inputs = with_ids(reduction, routine, true, recorded_inputs, inputs);
	described->notes_length = 0;
}

static struct aggregate_entry *place_of(struct reduction *reduction, struct call *call,
					bool is_failing)
{
	if (call->consumer_data && !is_failing)
		return call->consumer_data;
	struct aggregate_entry *caller =
		call->caller ? place_of(reduction, call->caller, is_failing) : NULL;
	struct aggregate_call described;
	uint64_t inputs[TRACE_MAX_WORDS];
	describe_call(reduction, call, &described, inputs);
	call->consumer_data =
		is_failing ? aggregate_place_failing(&reduction->aggregate, caller, &described)
			   : aggregate_place(&reduction->aggregate, caller, &described);
	return call->consumer_data;
}

static struct aggregate_entry *outcome_of(struct reduction *reduction, struct call *call)
{
	const struct routine *routine = call->function->routine;
	struct aggregate_entry *place =
		place_of(reduction, call, catalog_is_error_handler(routine->catalog));
	bool went_well = call->ending == ENDED_BY_RETURN && !call_failed(call) &&
			 call->nan.state == NAN_NONE && !call->operand_file;
	if (!call->captured && (went_well || call->count == 0))
		return place;
	struct aggregate_call described;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
	describe_call(reduction, call, &described, inputs);
	described.flags |= ending_of(call);
	described.outputs = with_ids(reduction, routine, false, call->outputs, outputs);
	described.notes_length = put_notes(reduction, call, described.notes);
	return aggregate_outcome(&reduction->aggregate, place, &described);
}

static struct entry *entry_at(const struct aggregate_entry *aggregated)
{
	return aggregated->sums;
}

static void start_thread(struct reduction *reduction, const struct thread_identity *thread)
{
	if (reduction->thread)
		memset(reduction->aggregate.buckets, 0, BUCKETS * sizeof(struct aggregate_entry *));
	reduction->aggregate.entry_count = 0;
	reduction->thread = thread;
}

/* `place` is the entry for the calls that succeeded, and `outcome` is the entry of this call. As in
 * the preload's summary, all launches are counted in `place`, and only successful calls count as
 * timed. */
static void add_launches(struct entry *place, const struct entry *outcome, const struct call *call)
{
	place->launches.launches += call->sure_launches;
	place->launches.untimed_launches += call->untimed_launches;
	if (outcome == place) {
		struct timed_calls timed = call_timed_on_device(call);
		place->launches.timed_calls += timed.count;
		place->launches.timed_ns += timed.device_ns;
	}
}

static void add_call(void *context, struct call *call)
{
	struct reduction *reduction = context;
	findings_add(&reduction->findings, call);
	if (call->thread != reduction->thread)
		start_thread(reduction, call->thread);
	struct entry *entry = entry_at(outcome_of(reduction, call));
	struct call_totals alone = {call->elapsed_ns, call->elapsed_ns,
				    .last_start_ns = call->start_ns};
	const struct call_totals *known = call->totals ? call->totals : &alone;
	trace_sums_add(
		&entry->sums,
		&(struct trace_sums){call->count + call->captured, call->elapsed_ns, known->min_ns,
				     known->max_ns,
				     known->last_start_ns - call->thread->process->start_ns});
	entry_at(call->consumer_data)->device_ns += call->device_ns;
	add_launches(entry_at(call->consumer_data), entry, call);
	if (call->caller)
		entry_at(call->caller->consumer_data)->callees_device_ns += call->device_ns;
}

static uint64_t example_key(const struct thread_identity *thread, const char *name,
			    uint64_t start_ns)
{
	return hash_word(hash_word(hash_word(0, (uintptr_t)thread), (uintptr_t)name), start_ns);
}

/* Only the examples of findings get a stored call number, as in dgemm@3. Numbering takes another
 * pass over the calls, which the reduced trace will no longer have. */
static struct hash_table numbered_calls(const struct finding_list *list)
{
	struct hash_table table = {0};
	for (size_t i = 0; i < list->count; i++) {
		const struct call *call = &list->items[i]->example.call;
		if (list->items[i]->number)
			hash_table_add(&table,
				       example_key(call->thread, call->function->routine->name,
						   call->start_ns),
				       &list->items[i]->number);
	}
	return table;
}

static void write_entry(struct chunk_writer *writer, const struct entry *entry,
			const struct hash_table *numbers)
{
	const uint64_t *number = hash_table_find(
		numbers, example_key(entry->thread, entry->name, entry->start_ns), NULL, NULL);
	uint8_t payload[AGGREGATE_MAX_DESCRIPTION + 2 * sizeof(struct trace_open_sums)];
	uint8_t *out = varint_put(payload, entry->sums.calls);
	out = varint_put(out, entry->sums.ticks);
	out = varint_put(out, entry->sums.min_ticks);
	out = varint_put(out, entry->sums.max_ticks);
	out = varint_put(out, entry->sums.last_start);
	out = varint_put(out, entry->device_ns > entry->callees_device_ns
				      ? entry->device_ns - entry->callees_device_ns
				      : 0);
	bool has_launches = entry->launches.timed_calls > 0 || entry->launches.launches > 0;
	if (has_launches) {
		out = varint_put(out, entry->launches.timed_calls);
		out = varint_put(out, entry->launches.timed_ns);
		out = varint_put(out, entry->launches.launches);
		out = varint_put(out, entry->launches.untimed_launches);
	}
	struct byte_reader in = {entry->description, entry->description + entry->length, false};
	for (int i = 0; i < NUMBERS_BEFORE_ORDINAL; i++)
		out = varint_put(out, varint_get(&in));
	varint_get(&in);
	out = mempcpy(varint_put(out, number ? *number : 0), in.next, (size_t)(in.end - in.next));
	chunk_writer_add(writer,
			 has_launches ? TRACE_ENTRY_CLOSED_WITH_LAUNCHES : TRACE_ENTRY_CLOSED,
			 payload, (size_t)(out - payload));
}

static void write_entries(FILE *out, const struct reduction *reduction)
{
	struct hash_table numbers = numbered_calls(&reduction->findings.list);
	struct chunk_writer writer = {.out = out};
	for (size_t i = 0; i < reduction->entry_count; i++) {
		struct entry *entry = reduction->entries[i];
		if (entry->aggregated->id == 1) {
			chunk_writer_finish(&writer);
			writer.header = (struct trace_chunk){.kind = TRACE_CHUNK_TOTALS,
							     .stream = writer.header.stream + 1,
							     .tid = entry->thread->tid};
		}
		write_entry(&writer, entry, &numbers);
		free(entry->aggregated);
		free(entry);
	}
	chunk_writer_finish(&writer);
	hash_table_free(&numbers, NULL);
}

static void write_chunks(FILE *out, struct trace *trace)
{
	struct inputs alone = {.traces = &trace, .count = 1};
	struct selection everything = {.levels = UINT32_MAX};
	struct reduction *reduction = allocate(sizeof *reduction);
	reduction->aggregate.buckets = allocate(BUCKETS * sizeof(struct aggregate_entry *));
	reduction->aggregate.bucket_count = BUCKETS;
	reduction->aggregate.budget = &reduction->budget;
	reduction->aggregate.add = add_entry;
	reduction->budget = budget;
	remember_id(reduction, pooled_regions(), TRACE_POOLED_REGIONS);
	findings_start(&reduction->findings, &alone, &everything);
	reduction->definitions = (struct chunk_writer){out, .header.kind = TRACE_CHUNK_DEFINITIONS};

	trace->reading = reduction;
	trace_read_records(trace, &trace->definitions, copy_definition);
	chunk_writer_finish(&reduction->definitions);
	inputs_read(&alone, add_call, reduction);
	findings_finish(&reduction->findings);
	write_entries(out, reduction);

	finding_list_free(&reduction->findings.list);
	hash_table_free(&reduction->ids, free);
	hash_table_free(&reduction->rules, free);
	free(reduction->entries);
	free(reduction->aggregate.buckets);
	free(reduction);
}

/* The reduced trace counts one tick per nanosecond. No rounding is then needed, so its totals are
 * exactly those of the original. */
static struct trace_header header_for(const struct trace *trace, size_t chunks_size, bool is_last)
{
	const struct process *process = &trace->process;
	struct trace_header header = trace->header;
	header.version = TRACE_VERSION;
	header.header_size = TRACE_BLOCK_SIZE;
	header.flags &= ~(uint32_t)(TRACE_LOCKED | TRACE_FOLLOWED);
	header.flags |= TRACE_SUMMARISED | TRACE_REDUCED | (is_last ? 0 : TRACE_FOLLOWED) |
			(trace->cut_short || trace->damaged_at ? TRACE_LOSSY : 0) |
			(process->fate == PROCESS_RUNNING ? TRACE_WAS_RUNNING : 0);
	header.start_ticks = 0;
	header.ns_per_tick = (uint64_t)1 << 32;
	header.reserved_size = TRACE_BLOCK_SIZE + chunks_size;
	header.last_ticks = process->end_ns - process->start_ns;
	if (header.exit_ticks)
		header.exit_ticks = header.last_ticks ? header.last_ticks : 1;
	if (header.span_end_ticks)
		header.span_end_ticks = header.exit_ticks;
	return header;
}

void write_reduced(FILE *out, struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count && !ferror(out); i++) {
		char *chunks;
		size_t size;
		FILE *memory = checked(open_memstream(&chunks, &size));
		write_chunks(memory, inputs->traces[i]);
		checked(fclose(memory) == 0 ? chunks : NULL);
		struct trace_header header =
			header_for(inputs->traces[i], size, i + 1 == inputs->count);
		write_blocks(out, &header, sizeof header, 0);
		fwrite(chunks, 1, size, out);
		free(chunks);
	}
}
