#include "writer/definitions.h"

#include "common/format/trace_encoding.h"
#include "common/probe/process.h"
#include "common/probe/system_probe.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/spare_stack.h"
#include "writer/shared_stream.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_PAYLOAD_SIZE (2 * FACT_MAX_LENGTH)
#define MOST_SUMMARY_HANDLES 65536

static struct shared_stream stream = {.kind = TRACE_CHUNK_DEFINITIONS};

/* Facts that were learnt after start-up, kept so that later traces get them too. */
static struct late_fact {
	struct fact fact;
	struct late_fact *next;
	char *value;
	size_t capacity;
	bool is_forgotten;
} * late_facts;

/* If a shortage keeps any fact out of the file, all are defined again. */
static uint32_t facts_defined_in;

static uint8_t payload[MAX_PAYLOAD_SIZE];
static uint8_t *payload_end = payload;

void definition_put_number(uint64_t number)
{
	if (payload_end + VARINT_MAX_SIZE <= payload + sizeof payload)
		payload_end = varint_put(payload_end, number);
}

void definition_put_bytes(const void *bytes, size_t length)
{
	if (payload_end + VARINT_MAX_SIZE + length > payload + sizeof payload)
		length = 0;
	definition_put_number(length);
	payload_end = mempcpy(payload_end, bytes, length);
}

void definition_put_text(const char *text)
{
	definition_put_bytes(text, strlen(text));
}

static bool append(enum trace_definition kind)
{
	size_t length = payload_end - payload;
	payload_end = payload;
	return shared_stream_append(&stream, (uint8_t)kind, payload, length);
}

bool definition_commit(enum trace_definition kind, uint32_t *defined_in)
{
	if (!append(kind))
		return false;
	chunk_seal(&stream.chunk);
	if (!chunk_is_stored(&stream.chunk))
		return false;
	__atomic_store_n(defined_in, stream.generation, __ATOMIC_RELEASE);
	return true;
}

static void define_fact(void *context, const struct fact *fact)
{
	(void)context;
	definition_put_text(fact->section);
	definition_put_text(fact->key);
	definition_put_number(fact->kind);
	definition_put_bytes(fact->value, fact->length);
	if (!append(TRACE_DEFINE_FACT))
		facts_defined_in = 0;
}

static void open_with_facts(void *is_open)
{
	if (!trace_file_open())
		return;
	if (!is_defined(&facts_defined_in)) {
		facts_defined_in = trace_file_generation();
		probe_process(define_fact, NULL);
		probe_machine(define_fact, NULL);
		for (const struct late_fact *late = late_facts; late; late = late->next)
			if (!late->is_forgotten)
				define_fact(NULL, &late->fact);
	}
	*(bool *)is_open = is_defined(&facts_defined_in);
}

bool definition_begin(void)
{
	bool is_open = false;
	run_on_spare_stack(open_with_facts, &is_open);
	return is_open;
}

void definitions_finish(void)
{
	if (trace_file_exists() && !trace_file_has_stopped() && definition_begin())
		chunk_seal(&stream.chunk);
}

void definitions_release(void)
{
	shared_stream_release(&stream);
}

void define_late_fact(const char *section, const char *key, enum fact_kind kind, const char *value)
{
	define_whole_late_fact(&(struct fact){section, key, kind, value, strlen(value)});
}

static bool is_about(const struct late_fact *late, const char *section, const char *key)
{
	return strcmp(late->fact.section, section) == 0 &&
	       (!key || strcmp(late->fact.key, key) == 0);
}

/* A later fact replaces an earlier one, so the list does not grow with each span. */
static struct late_fact *late_fact_for(const struct fact *given)
{
	struct late_fact **link = &late_facts;
	while (*link && !is_about(*link, given->section, given->key))
		link = &(*link)->next;
	if (*link)
		return *link;
	struct late_fact *late = memory_keep(sizeof *late);
	const char *key = memory_keep_text(given->key);
	if (!late || !key)
		return NULL;
	*late = (struct late_fact){.fact = {.section = given->section, .key = key},
				   .is_forgotten = true};
	return *link = late;
}

void define_whole_late_fact(const struct fact *given)
{
	struct late_fact *late = late_fact_for(given);
	if (late && given->length >= late->capacity) {
		late->value = memory_keep(2 * given->length + 1);
		late->capacity = late->value ? 2 * given->length + 1 : 0;
	}
	if (!late || !late->value)
		return;
	late->fact.kind = given->kind;
	late->fact.value = memcpy(late->value, given->value, given->length);
	late->fact.length = given->length;
	late->is_forgotten = false;
	if (is_defined(&facts_defined_in)) {
		define_fact(NULL, &late->fact);
		chunk_seal(&stream.chunk);
	}
}

void forget_late_facts(const char *section, const char *key)
{
	for (struct late_fact *late = late_facts; late; late = late->next)
		late->is_forgotten |= is_about(late, section, key);
}

void note_fact(const char *section, const char *key, enum fact_kind kind, const char *format, ...)
{
	static char value[512];

	critical_enter();
	va_list arguments;
	va_start(arguments, format);
	(void)vsnprintf(value, sizeof value, format, arguments);
	va_end(arguments);
	define_late_fact(section, key, kind, value);
	critical_leave();
}

static void put_real_path(void *module)
{
	static char path[PATH_MAX];

	const char *name = ((const struct module *)module)->name;
	definition_put_text(realpath(name, path) ? path : name);
}

bool define_module(struct module *module)
{
	if (is_defined(&module->defined_in))
		return true;
	if (!definition_begin())
		return false;
	definition_put_number(module->id);
	run_on_spare_stack(put_real_path, module);
	definition_put_text(module->soname);
	definition_put_bytes(module->build_id, module->build_id_size);
	return definition_commit(TRACE_DEFINE_MODULE, &module->defined_in);
}

bool define_text(uint32_t *defined_in, uint32_t id, const char *bytes, size_t length)
{
	if (is_defined(defined_in))
		return true;
	if (!definition_begin())
		return false;
	definition_put_number(id);
	definition_put_bytes(bytes, length);
	return definition_commit(TRACE_DEFINE_TEXT, defined_in);
}

bool define_handle(uint32_t *defined_in, uint32_t id, uint64_t address)
{
	if ((id > MOST_SUMMARY_HANDLES && trace_is_summary()) || !definition_begin())
		return false;
	definition_put_number(id);
	definition_put_number(address);
	return definition_commit(TRACE_DEFINE_HANDLE, defined_in);
}

uint64_t definitions_offset(void)
{
	return __atomic_load_n(&stream.chunk.offset, __ATOMIC_RELAXED);
}
