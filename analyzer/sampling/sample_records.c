#include "sampling/sample_records.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/format/samples.h"
#include "common/format/trace_encoding.h"
#include "sampling/stripped_loops.h"
#include "source/sites.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_SYMBOLS_OF_AN_OBJECT 20
#define MOST_OBJECTS 256
#define MOST_LINES 2000

/* Above any id that the preload gives. */
#define FIRST_ID (1U << 24)

struct record {
	uint8_t bytes[2 * FACT_MAX_LENGTH];
	uint8_t *end;
};

/* The samples in an object, or in a symbol of one. */
struct counted {
	uint64_t amount;
	const char *name;
	double wall_ns;
	struct hash_table symbols;
	struct elf_file file;
	struct stripped_loops loops;
	bool is_open;
};

static struct record record;

static void start_record(void)
{
	record.end = record.bytes;
}

static void put_number(uint64_t number)
{
	record.end = varint_put(record.end, number);
}

static void put_bytes(const void *bytes, size_t length)
{
	put_number(length);
	record.end = mempcpy(record.end, bytes, length);
}

static void put_text(const char *text)
{
	put_bytes(text, strnlen(text, 8192));
}

static void finish_record(struct chunk_writer *writer, enum trace_definition kind)
{
	chunk_writer_add(writer, (uint8_t)kind, record.bytes, (size_t)(record.end - record.bytes));
}

void write_fact(void *writer, const struct fact *fact)
{
	start_record();
	put_text(fact->section);
	put_text(fact->key);
	put_number(fact->kind);
	put_bytes(fact->value, fact->length);
	finish_record(writer, TRACE_DEFINE_FACT);
}

static struct counted *count_in(struct hash_table *table, const char *name)
{
	struct counted *counted =
		hash_table_obtain(table, hash_word(0, (uintptr_t)name), sizeof *counted);
	counted->name = name;
	counted->amount++;
	return counted;
}

/* Each item starts with its amount. */
static int largest_first(const void *left, const void *right)
{
	uint64_t a = **(const uint64_t *const *)left;
	uint64_t b = **(const uint64_t *const *)right;
	return (a < b) - (a > b);
}

static void **sorted_items(const struct hash_table *table)
{
	void **items = allocate(table->count * sizeof *items);
	size_t count = 0;
	for (size_t i = 0; i < table->capacity; i++)
		if (table->entries[i].item)
			items[count++] = table->entries[i].item;
	qsort((void *)items, count, sizeof *items, largest_first);
	return items;
}

static void write_object(struct chunk_writer *writer, const struct counted *object,
			 uint64_t sample_ns)
{
	void **symbols = sorted_items(&object->symbols);
	start_record();
	put_text(object->name);
	put_number(object->amount * sample_ns);
	put_text(WALL_TIME_SYMBOL);
	put_number((uint64_t)object->wall_ns);
	for (size_t i = 0; i < object->symbols.count && i < MOST_SYMBOLS_OF_AN_OBJECT; i++) {
		const struct counted *symbol = symbols[i];
		put_bytes(symbol->name, strnlen(symbol->name, 2048));
		put_number(symbol->amount * sample_ns);
	}
	finish_record(writer, TRACE_DEFINE_NATIVE_TIME);
	free((void *)symbols);
}

static void free_object(void *item)
{
	struct counted *object = item;
	if (object->is_open)
		elf_file_close(&object->file);
	hash_table_free(&object->symbols, free);
	free(object->loops.ranges);
	free(object);
}

void write_native_times(struct chunk_writer *writer, struct native_sample *const *samples,
			size_t count, uint64_t sample_ns, uint64_t clock_offset_ns)
{
	struct hash_table objects = {0};
	for (size_t i = 0; i < count; i++) {
		if (!samples[i]->object)
			continue;
		struct counted *object = count_in(&objects, samples[i]->object);
		object->wall_ns += samples[i]->wall_ns;
		if (object->amount == 1)
			object->is_open = *object->name == '/' && objects.count <= MOST_OBJECTS &&
					  elf_file_open(&object->file, object->name);
		if (object->amount == 1 && object->is_open)
			object->loops = stripped_loops_of(&object->file, object->name);
	}
	for (size_t i = 0; i < count; i++) {
		struct counted *object = hash_table_find(
			&objects, hash_word(0, (uintptr_t)samples[i]->object), NULL, NULL);
		uint64_t address;
		/* Indexing a large file's symbols is slow, and under 1% of the samples says little.
		 * A file that was rebuilt after the sample has other symbols there. */
		bool is_worth_naming =
			object && object->is_open && object->amount >= count / 100 &&
			object->file.modified_ns <= samples[i]->time_ns + clock_offset_ns;
		const char *symbol =
			is_worth_naming && elf_file_address(&object->file, samples[i]->address,
							    &address)
				? symbol_in_file(object->name, address)
				: NULL;
		if (!symbol && is_worth_naming &&
		    is_in_stripped_loop(&object->loops, &object->file, samples[i]->address))
			symbol = intern_text(STRIPPED_LOOP);
		if (symbol)
			count_in(&object->symbols, symbol);
	}
	void **sorted = sorted_items(&objects);
	for (size_t i = 0; i < objects.count && i < MOST_OBJECTS; i++)
		write_object(writer, sorted[i], sample_ns);
	free((void *)sorted);
	hash_table_free(&objects, free_object);
}

static uint64_t write_file(struct chunk_writer *writer, struct hash_table *ids,
			   const struct source_file *file)
{
	uint64_t *id = hash_table_obtain(ids, hash_word(0, (uintptr_t)file), sizeof *id);
	if (*id)
		return *id;
	*id = FIRST_ID + ids->count;
	start_record();
	put_number(*id);
	put_number(file->language);
	put_text(file->path);
	put_number(file->size);
	put_number(file->modified_ns);
	finish_record(writer, TRACE_DEFINE_SOURCE_FILE);
	return *id;
}

void write_line_times(struct chunk_writer *writer, const struct python_process *const *processes,
		      size_t count)
{
	struct hash_table merged = {0};
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < processes[i]->lines.capacity; j++) {
			const struct hash_entry *entry = &processes[i]->lines.entries[j];
			const struct line_samples *line = entry->item;
			struct line_samples *sum =
				line ? hash_table_obtain(&merged, entry->hash, sizeof *sum) : NULL;
			if (!sum)
				continue;
			sum->source = line->source;
			sum->wall_ns += line->wall_ns;
			sum->own_ns += line->own_ns;
			sum->checks.moves += line->checks.moves;
			sum->checks.stands += line->checks.stands;
		}
	}
	struct hash_table file_ids = {0};
	void **lines = sorted_items(&merged);
	for (size_t i = 0; i < merged.count && i < MOST_LINES; i++) {
		const struct line_samples *line = lines[i];
		uint64_t file = write_file(writer, &file_ids, line->source->file);
		start_record();
		put_number(FIRST_ID + i);
		put_number(file);
		put_number(line->source->line);
		put_text(line->source->function);
		finish_record(writer, TRACE_DEFINE_SOURCE);
		start_record();
		put_number(FIRST_ID + i);
		put_number(line->wall_ns);
		put_number(line->own_ns);
		put_number(!operations_were_long(&line->checks));
		finish_record(writer, TRACE_DEFINE_LINE_TIME);
	}
	free((void *)lines);
	hash_table_free(&file_ids, free);
	hash_table_free(&merged, free);
}
