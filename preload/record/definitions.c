#include "record/definitions.h"

#include "common/system_probe.h"
#include "common/trace_encoding.h"
#include "record/memory.h"

#include <limits.h>
#include <stdlib.h>

#define FIRST_CHUNK_SIZE (4U << 10)
#define LAST_CHUNK_SIZE (64U << 10)
#define MAX_PAYLOAD_SIZE (2 * FACT_MAX_LENGTH)

static struct {
	uint32_t generation;
	uint32_t sequence;
	uint32_t next_size;
	struct chunk chunk;
} stream;

static uint8_t payload[MAX_PAYLOAD_SIZE];
static uint8_t *payload_end = payload;

static void put_number(uint64_t number)
{
	if (payload_end + VARINT_MAX_SIZE <= payload + sizeof payload)
		payload_end = varint_put(payload_end, number);
}

static void put_bytes(const void *bytes, size_t length)
{
	if (payload_end + VARINT_MAX_SIZE + length > payload + sizeof payload)
		length = 0;
	put_number(length);
	payload_end = mempcpy(payload_end, bytes, length);
}

static void put_text(const char *text)
{
	put_bytes(text, strlen(text));
}

static bool make_room(size_t size)
{
	struct chunk *chunk = &stream.chunk;
	if (chunk->base && chunk->cursor + size <= chunk->base + chunk->size)
		return true;
	chunk_close(chunk);
	size += sizeof(struct trace_chunk);
	struct trace_chunk header = {
		.kind = TRACE_CHUNK_DEFINITIONS,
		.size = size > stream.next_size ? (uint32_t)size : stream.next_size,
		.sequence = stream.sequence++,
	};
	if (stream.next_size < LAST_CHUNK_SIZE)
		stream.next_size *= 4;
	return chunk_open(chunk, header);
}

/* The kind goes in last: until then a reader finds the end of the chunk here. */
static bool append(enum trace_definition kind)
{
	size_t length = payload_end - payload;
	payload_end = payload;
	if (!make_room(1 + VARINT_MAX_SIZE + length))
		return false;
	uint8_t *record = stream.chunk.cursor;
	stream.chunk.cursor = mempcpy(varint_put(record + 1, length), payload, length);
	__atomic_store_n(record, (uint8_t)kind, __ATOMIC_RELEASE);
	return true;
}

static bool commit(enum trace_definition kind, uint32_t *defined_in)
{
	if (!append(kind))
		return false;
	chunk_seal(&stream.chunk);
	__atomic_store_n(defined_in, stream.generation, __ATOMIC_RELEASE);
	return true;
}

static void define_fact(void *context, const struct fact *fact)
{
	(void)context;
	put_text(fact->section);
	put_text(fact->key);
	put_number(fact->kind);
	put_bytes(fact->value, fact->length);
	append(TRACE_DEFINE_FACT);
}

static bool begin(void)
{
	if (!trace_file_open())
		return false;
	if (stream.generation != trace_file_generation()) {
		memset(&stream, 0, sizeof stream);
		stream.generation = trace_file_generation();
		stream.next_size = FIRST_CHUNK_SIZE;
		probe_process(define_fact, NULL);
		probe_machine(define_fact, NULL);
	}
	return true;
}

bool define_module(struct module *module)
{
	static char path[PATH_MAX];

	if (is_defined(&module->defined_in))
		return true;
	if (!begin())
		return false;
	put_number(module->id);
	put_text(realpath(module->name, path) ? path : module->name);
	put_text(module->soname);
	put_bytes(module->build_id, module->build_id_size);
	return commit(TRACE_DEFINE_MODULE, &module->defined_in);
}

static bool define_enumeration(uint16_t index)
{
	static uint32_t *defined_in;

	if (!defined_in)
		defined_in = memory_keep(catalog_enumeration_count * sizeof *defined_in);
	if (!defined_in || is_defined(&defined_in[index]))
		return true;
	const struct catalog_enumeration *enumeration = &catalog_enumerations[index];
	put_number(index + 1U);
	put_text(catalog_text(enumeration->name));
	put_number(enumeration->count);
	for (uint32_t i = 0; i < enumeration->count; i++) {
		const struct catalog_enumerator *member =
			&catalog_enumerators[enumeration->first_enumerator + i];
		put_number(word_from_signed(member->value));
		put_text(catalog_text(member->name));
	}
	return commit(TRACE_DEFINE_ENUMERATION, &defined_in[index]);
}

bool define_function(struct plan *plan)
{
	if (is_defined(&plan->defined_in))
		return true;
	if (!begin() || !define_module(plan->module))
		return false;
	const struct catalog_function *function = plan->function;
	const struct catalog_fields *list = plan_fields(function, plan->module);
	const struct catalog_field *end = list->fields + list->count;
	for (const struct catalog_field *field = list->fields; field < end; field++)
		if (field->type == FIELD_ENUM && !define_enumeration(field->enumeration))
			return false;

	put_number(plan->id);
	put_text(catalog_text(function->name));
	put_text(plan->symbol);
	put_text(catalog_text(function->symbol));
	put_text(catalog_text(catalog_families[function->family].name));
	put_number(plan->module->id);
	put_number(plan->integer_bits);
	put_number(list->input_words);
	put_number(list->output_words);
	put_number(list->count);
	for (const struct catalog_field *field = list->fields; field < end; field++) {
		put_text(field->arg ? catalog_text(field->arg->name) : "result");
		put_number(field->type);
		put_number(field->role);
		put_number(field->word);
		put_number(field->type == FIELD_ENUM ? field->enumeration + 1U : 0);
	}
	return commit(TRACE_DEFINE_FUNCTION, &plan->defined_in);
}

bool define_text(uint32_t *defined_in, uint32_t id, const char *bytes, size_t length)
{
	if (is_defined(defined_in))
		return true;
	if (!begin())
		return false;
	put_number(id);
	put_bytes(bytes, length);
	return commit(TRACE_DEFINE_TEXT, defined_in);
}

uint64_t definitions_offset(void)
{
	return __atomic_load_n(&stream.chunk.offset, __ATOMIC_RELAXED);
}
